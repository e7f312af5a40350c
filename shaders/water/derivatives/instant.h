// The adjoint of one instant: from the seeds (seeds.h) to the slopes, and to the derivatives by the tanks' volumes.
//
// A link's flow answers to dq = w (dH_from - dH_to) + c dp, and an outflow to do = g dH + c dp, with the partials c.
// Let x multiply the junctions' balances. The heads drop out where x solves the trial's own symmetric system, with the
// heads' seeds as inflows and the tanks held at the seeds of their inflows. What is left is
//
//   slope = (x_to - x_from) c    for a link            slope = -x c    for an outflow
//
// A regulator that holds its pressure passes whatever flow is needed, so x must be the same at its two ends, but for
// the seed of that flow. Its virtual node is held at a guess of that, which is improved by Anderson's method. That
// solves the small Schur system of the regulators without forming it: one that feeds a zone alone is right after one
// solve.
#ifndef CG_WATER_DERIVATIVE_INSTANT_H
#define CG_WATER_DERIVATIVE_INSTANT_H

#define CG_MAX_GUESSES 100
#define CG_PLAIN_GUESSES 2 // which are exact for two regulators in a row

// Rows of `directions`. The moves and their effects on the gap come in pairs, and the effects are orthonormal.
#define CG_GAP 0
#define CG_LAST_GUESS 1
#define CG_LAST_GAP 2
#define CG_LEFT_GAP 3
#define CG_MOVE(d) (4 + 2 * (d))
#define CG_EFFECT(d) (5 + 2 * (d))
#define DIRECTION(row, regulator) STATE(directions, (row)*NET(regulator_count) + (regulator))
#define GUESS(regulator) STATE(solution, NET(node_count) + (regulator))
#define CG_EACH_REGULATOR(r) for (int r = 0; r < NET(regulator_count); r++)

CG_FN double cg_dot_directions(cg_lane s, int a, int b)
{
    double sum = 0.0;
    CG_EACH_REGULATOR(r)
    sum += DIRECTION(a, r) * DIRECTION(b, r);
    return sum;
}

// Remembers the latest move as direction d, or zeros if it is nothing new.
CG_FN void cg_add_direction(cg_lane s, int d)
{
    CG_EACH_REGULATOR(r)
    {
        DIRECTION(CG_MOVE(d), r) = GUESS(r) - DIRECTION(CG_LAST_GUESS, r);
        DIRECTION(CG_EFFECT(d), r) = DIRECTION(CG_LAST_GAP, r) - DIRECTION(CG_GAP, r);
    }
    double whole = cg_dot_directions(s, CG_EFFECT(d), CG_EFFECT(d));
    for (int other = 0; other < d; other++) {
        double share = cg_dot_directions(s, CG_EFFECT(d), CG_EFFECT(other));
        CG_EACH_REGULATOR(r)
        {
            DIRECTION(CG_MOVE(d), r) -= share * DIRECTION(CG_MOVE(other), r);
            DIRECTION(CG_EFFECT(d), r) -= share * DIRECTION(CG_EFFECT(other), r);
        }
    }
    double left = cg_dot_directions(s, CG_EFFECT(d), CG_EFFECT(d));
    double scale = left > CG_TINY * CG_TINY * whole ? 1.0 / sqrt(left) : 0.0;
    CG_EACH_REGULATOR(r)
    {
        DIRECTION(CG_MOVE(d), r) *= scale;
        DIRECTION(CG_EFFECT(d), r) *= scale;
    }
}

// Finds how far each guess is from the far end of its valve, and returns whether that matters.
CG_FN bool cg_has_gaps(cg_lane s, int frame, int turn)
{
    double largest = 0.0;
    double widest = 0.0;
    CG_EACH_REGULATOR(r)
    {
        int k = NET(pipe_slots) + NET(pump_count) + r;
        double wanted = TABLE(link_type, k) == CG_PRV ? STATE(solution, TABLE(link_from, k)) - STATE(regulator_seed, r)
                                                      : STATE(solution, TABLE(link_to, k)) + STATE(regulator_seed, r);
        wanted = cg_held_pressure(s, frame, k) ? wanted : 0.0;
        DIRECTION(CG_GAP, r) = wanted - GUESS(r);
        largest = cg_max(largest, cg_abs(wanted));
        widest = cg_max(widest, cg_abs(wanted - GUESS(r)));
    }
    // Once every direction has had its turn, what is left is rounding.
    return widest > largest * (turn > CG_DIRECTIONS + 2 ? CG_TINY : CG_RATIO(1, 1000000000));
}

// For the team's leader. Returns whether the system must be solved again.
CG_FN bool cg_improve_guesses(cg_lane s, int turn)
{
    int frame = cg_my_frame(s);
    if (!cg_has_gaps(s, frame, turn))
        return false;
    if (turn == CG_MAX_GUESSES) {
        cg_note_validity(s, CG_INVALID, CG_NONE, cg_int(TAPE(frame + CG_FRAME_TIME_S)));
        return false;
    }
    int count = turn == 0 ? 0 : (turn - 1) % CG_DIRECTIONS + 1;
    if (count > 0)
        cg_add_direction(s, count - 1);
    CG_EACH_REGULATOR(r)
    {
        DIRECTION(CG_LAST_GUESS, r) = GUESS(r);
        DIRECTION(CG_LAST_GAP, r) = DIRECTION(CG_GAP, r);
        GUESS(r) += DIRECTION(CG_GAP, r);
    }
    for (int d = 0; d < count && (turn >= CG_PLAIN_GUESSES || count == NET(regulator_count)); d++) {
        double share = cg_dot_directions(s, CG_GAP, CG_EFFECT(d));
        CG_EACH_REGULATOR(r)
        GUESS(r) += share * (DIRECTION(CG_MOVE(d), r) - DIRECTION(CG_EFFECT(d), r));
    }
    return true;
}

CG_FN void cg_solve_adjoint(cg_lane s, cg_lanes busy)
{
    for (int turn = 0; cg_any_lane(s, busy); turn++) { // also the barrier before the seeds are read
        CG_EACH_OF (j, 0, NET(junction_count), busy)
            PUT(solution, j, LOAD(head_seed, j), busy);
        cg_barrier(); // before the first level reads them
        cg_solve_again(s, busy);
        if (NET(regulator_count) == 0)
            return;
        busy = CG_LANES_WHERE(cg_team_or(s, cg_is_chosen(s, busy) && CG_LEADS && cg_improve_guesses(s, turn) ? 1 : 0) !=
                              0);
    }
}

// The derivative by the head of a node that is held: a tank, or the junction of a regulator.
CG_FN double cg_by_held_head(cg_lane s, int frame, int node)
{
    double x = STATE(solution, node);
    double sum = STATE(head_seed, node);
    if (node < NET(junction_slots))
        sum -= x * cg_outflow_conductance(s, frame, node, CG_CONSUMERS, JOB(outflow_kinds));
    for (int i = TABLE(incidence_first, node); i < TABLE(incidence_first, node + 1); i++) {
        int k = TABLE(incidence_link, i);
        if (k < NET(link_count))
            sum += STATE(conductance, k) * (STATE(solution, TABLE(link_from, k) + TABLE(link_to, k) - node) - x);
    }
    return sum;
}

CG_FN void cg_add_slope(cg_lane s, int section_at, int element, cg_real x, cg_lanes busy)
{
    if (section_at != CG_NONE)
        PUT(slopes, section_at + element, LOAD(slopes, section_at + element) + x * LOAD(partials, section_at + element),
            busy);
}

CG_FN void cg_add_held_slopes(cg_lane s, bool mine)
{
    int frame = cg_my_frame(s);
    CG_EACH (device, NET(device_count), mine && JOB(speed_or_setting_at) != CG_NONE) {
        int k = NET(pipe_slots) + device;
        double slope = STATE(solution, TABLE(link_to, k)) - STATE(solution, TABLE(link_from, k));
        if (cg_held_pressure(s, frame, k))
            slope = cg_by_held_head(s, frame, cg_regulated_node(s, k));
        STATE(slopes, JOB(speed_or_setting_at) + device) +=
            slope * TAPE(frame + CG_FRAME_DEVICE(device, CG_DEVICE_BY_SETTING));
    }
    CG_EACH (tank, NET(tank_count), mine && JOB(duration_s) > 0)
        STATE(by_volume, tank) +=
            cg_by_held_head(s, frame, TANK_NODE(tank)) * TAPE(frame + CG_FRAME_TANK(tank, CG_TANK_FT_PER_FT3));
}

// From the solution, adds to `slopes` and to `by_volume`.
CG_FN void cg_add_slopes(cg_lane s, cg_lanes busy)
{
    if (JOB(roughness_at) != CG_NONE || JOB(diameter_at) != CG_NONE) {
        CG_EACH_OF (k, 0, NET(link_count), busy) {
            cg_real rise = LOAD(solution, TABLE(link_to, k)) - LOAD(solution, TABLE(link_from, k));
            cg_add_slope(s, k < NET(pipe_slots) ? JOB(roughness_at) : CG_NONE, k, rise, busy);
            cg_add_slope(s, JOB(diameter_at), k, rise, busy);
        }
    }
    if (JOB(demand_at) != CG_NONE || JOB(emitter_at) != CG_NONE) {
        CG_EACH_OF (j, 0, NET(junction_count), busy) {
            cg_add_slope(s, JOB(demand_at), j, -LOAD(solution, j), busy);
            cg_add_slope(s, JOB(emitter_at), j, -LOAD(solution, j), busy);
        }
    }
    CG_EACH_LANE
    {
        cg_add_held_slopes(s, cg_is_chosen(s, busy));
    }
    cg_barrier(); // before the sums are read
}

CG_FN void cg_write_derivatives(cg_lane s, int row, bool mine)
{
    int first = cg_ring_row(s) * JOB(result_size) + JOB(derivatives_at) + row * JOB(derivative_count);
    CG_EACH (i, JOB(derivative_count), mine) {
        int slope = INPUT(derivative_slope, i);
        RESULT(first + i) = slope == CG_NONE ? 0.0 : STATE(slopes, slope) * INPUT(derivative_scale, i);
    }
}

#endif
