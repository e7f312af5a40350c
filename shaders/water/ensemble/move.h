// One operation of an ensemble's plan, for one block of events. Compiled as C, where CG_EACH_EVENT covers the block,
// and as GLSL, where it covers an invocation's few lanes. `at` stands for the block.
//
// Most of a network is clean in most events, so a slot that is zero in all lanes is marked as empty, and an operation
// whose slots are all empty costs no arithmetic.
#include "shaders/water/ensemble/quanta.h"

CG_FN int cg_role_of(cg_operation operation)
{
    return operation.when & (CG_ROLE_COUNT - 1);
}

CG_FN int cg_dose_overlap_s(cg_dose dose, cg_quality_step step)
{
    return (dose.until_s < step.end_s ? dose.until_s : step.end_s) -
           (dose.from_s > step.start_s ? dose.from_s : step.start_s);
}

CG_FN bool cg_operation_has_work(EVENTS at, int index)
{
    cg_operation operation = OPERATION(index);
    int end = OPERATION(index + 1).first_term;
    if (cg_role_of(operation) == CG_ROLE_EXTREMES)
        return end > operation.first_term;
    for (int term = operation.first_term; term < end; term++)
        if (IS_FILLED(TERM_SLOT(term)))
            return true;
    if (operation.node < 0)
        return cg_role_of(operation) == CG_ROLE_ONE;
    end = FIRST_DOSE(operation.node + 1);
    for (int dose = FIRST_DOSE(operation.node); dose < end; dose++)
        if (cg_dose_overlap_s(DOSE(dose), STEP(operation.when / CG_ROLE_COUNT)) > 0)
            return true;
    return false;
}

// What a source adds to the quality of its node's outflow. The constants are rounded as EPANET rounds them.
CG_FN double cg_dose_increment(int kind, double strength, int role, cg_node_flow flow, double quality)
{
    if (kind == CG_DOSE_MASS) // per minute, into litres
        return strength / 60 / (flow.outflow_cfs * (REAL(28317) / 1000));
    if (kind == CG_DOSE_SETPOINT)
        return strength > quality ? strength - quality : 0;
    if (kind == CG_DOSE_CONCENTRATION && role == CG_ROLE_JUNCTION) // of the water that a negative demand brings
        return flow.demand_cfs < 0 ? strength * -flow.demand_cfs / flow.outflow_cfs : 0;
    return strength;
}

// A source that starts or ends within a step acts in proportion.
CG_FN double cg_dosed(EVENTS at, cg_dose dose, cg_quality_step step, int role, double quality)
{
    int overlap_s = cg_dose_overlap_s(dose, step);
    if (overlap_s <= 0)
        return quality;
    if (dose.kind == CG_DOSE_INITIAL)
        return dose.strength;
    cg_node_flow flow = FLOW(step.first_flow + dose.node);
    if (flow.outflow_cfs <= REAL(5) / 448831) // 0.005 gpm
        return quality;
    double strength = dose.strength;
    if (dose.factor_count > 0)
        strength *= FACTOR(dose.first_factor + step.period % dose.factor_count);
    double increment = cg_dose_increment(dose.kind, strength, role, flow, quality);
    if (role == CG_ROLE_RESERVOIR)
        return increment != 0 ? increment : quality;
    if (role == CG_ROLE_SOUND_RESERVOIR && dose.kind == CG_DOSE_CONCENTRATION)
        increment -= quality;
    return quality + increment * (REAL(overlap_s) / (step.end_s - step.start_s));
}

CG_FN void cg_detect(EVENTS at, int node, cg_quality_step step, LANES(quality))
{
    double threshold = WATCH.threshold, hazard = WATCH.hazard;
    if (step.is_read != 0) {
        CG_EACH_EVENT ()
            KEEP_FIRST(node, MINE(quality) > threshold, step.reading);
    }
    double demand_cfs = FLOW(step.first_flow + node).demand_cfs;
    if (demand_cfs <= 0)
        return;
    int quanta = cg_quanta_since(WATCH, step, step.start_s, demand_cfs), row = WATCH.node_count + step.reading;
    CG_EACH_EVENT ()
        ADD_TO_COUNT(row, -WHOLE(MINE(quality) > hazard) & quanta);
    if (step.end_s <= WATCH.window_start_s)
        return;
    double low = WATCH.low, high = WATCH.high;
    int if_clean = WHOLE(low > 0 || high < 0);
    quanta = cg_quanta_since(WATCH, step, WATCH.window_start_s, demand_cfs);
    row = WATCH.first_outside + step.reading;
    CG_EACH_EVENT ()
        ADD_TO_COUNT(row, (WHOLE(MINE(quality) < low) + WHOLE(MINE(quality) > high) - if_clean) * quanta);
}

// `sign` is 1 for the highest and -1 for the lowest. Of equals, the first in time and then among the terms is kept.
CG_FN void cg_keep_extreme(EVENTS at, int index, int row, double sign)
{
    cg_operation operation = OPERATION(index);
    int end = OPERATION(index + 1).first_term;
    bool has_seen_clean = false;
    NEW_LANES(best);
    NEW_LANES(node);
    CG_EACH_EVENT () {
        MINE(best) = RESULT(row);
        MINE(node) = RESULT(row + 1) == 0 ? 0 : -1;
    }
    for (int term = operation.first_term; term < end; term++) {
        int slot = TERM_SLOT(term);
        bool is_filled = IS_FILLED(slot);
        double number = WEIGHT(term);
        if (!is_filled && has_seen_clean)
            continue;
        has_seen_clean = has_seen_clean || !is_filled;
        CG_EACH_EVENT () {
            double quality = QUALITY_OR_ZERO(slot);
            bool is_beyond = MINE(node) == 0 || sign * quality > sign * MINE(best);
            MINE(best) = is_beyond ? quality : MINE(best);
            MINE(node) = is_beyond ? number : MINE(node);
        }
    }
    cg_quality_step step = STEP(operation.when / CG_ROLE_COUNT);
    CG_EACH_EVENT () {
        if (MINE(node) > 0) {
            RESULT(row) = MINE(best);
            RESULT(row + 1) = MINE(node);
            RESULT(row + 2) = step.end_s;
        }
    }
}

CG_FN void cg_operation_run(EVENTS at, int index)
{
    cg_operation operation = OPERATION(index);
    int role = cg_role_of(operation), end = OPERATION(index + 1).first_term;
    if (role == CG_ROLE_EXTREMES) {
        for (int side = 0; side < 2; side++)
            cg_keep_extreme(at, index, operation.slot + side * CG_EXTREME_ROWS, 1 - 2 * side);
        return;
    }
    NEW_LANES(quality);
    CG_EACH_EVENT ()
        MINE(quality) = role == CG_ROLE_ONE ? 1 : 0;
    for (int term = operation.first_term; term < end; term++) {
        int slot = TERM_SLOT(term);
        double weight = WEIGHT(term);
        if (IS_FILLED(slot)) {
            CG_EACH_EVENT ()
                MINE(quality) += weight * QUALITY(slot);
        }
    }
    if (role >= CG_ROLE_INITIAL) {
        cg_quality_step step = STEP(operation.when / CG_ROLE_COUNT);
        int last = role == CG_ROLE_TANK ? 0 : FIRST_DOSE(operation.node + 1);
        for (int dose = FIRST_DOSE(operation.node); dose < last; dose++) {
            int dosed_lane = DOSE(dose).lane;
            if (HAS_LANE(dosed_lane)) {
                double dosed = cg_dosed(at, DOSE(dose), step, role, FROM_LANE(quality, dosed_lane));
                TO_LANE(quality, dosed_lane, dosed);
            }
        }
        if (role >= CG_ROLE_TANK)
            cg_detect(at, operation.node, step, quality);
    }
    if (role == CG_ROLE_PICK) {
        CG_EACH_EVENT ()
            RESULT(operation.slot) = MINE(quality);
    } else if (operation.slot >= 0) {
        CG_EACH_EVENT ()
            QUALITY(operation.slot) = MINE(quality);
    }
}

// Marks the operation's slot as filled or empty, and returns whether it has to be run.
CG_FN bool cg_operation_prepare(EVENTS at, int index)
{
    cg_operation operation = OPERATION(index);
    bool has_work = cg_operation_has_work(at, index);
    if (operation.slot >= 0 && cg_role_of(operation) != CG_ROLE_PICK && cg_role_of(operation) != CG_ROLE_EXTREMES)
        SET_FILLED(operation.slot, has_work);
    return has_work;
}
