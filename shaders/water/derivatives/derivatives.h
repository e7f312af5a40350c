// Derivatives of a scenario's results. Follows the engine; a driver calls cg_differentiate after each round.
//
// A lane is parked when its run ends, or for a Jacobian at every instant. Once no lane of the group is left to solve,
// each call takes one adjoint for all of them, and they are let go together, so that a group does one thing at a time.
// A run with more instants than the tape holds is run again, as far as the sweep has come back.
#ifndef CG_WATER_DERIVATIVES_H
#define CG_WATER_DERIVATIVES_H

#ifdef GL_core_profile
#define cg_is_chosen(s, chosen) (chosen)
#else
#define cg_is_chosen(s, chosen) ((chosen).mask[(s)->lane] != 0)
#endif

// Each builds on those before it.
// clang-format off
#include "shaders/water/derivatives/record.h"
#include "shaders/water/derivatives/devices.h"
#include "shaders/water/derivatives/linearise.h"
#include "shaders/water/derivatives/seeds.h"
#include "shaders/water/derivatives/instant.h"
#include "shaders/water/derivatives/gradient.h"
#include "shaders/water/derivatives/jacobian.h"
// clang-format on

CG_FN bool cg_has_new_instant(cg_lane s)
{
    return OWN(phase) == CG_PHASE_REPORTED || OWN(phase) == CG_PHASE_ENDED;
}

CG_FN bool cg_has_stopped(cg_lane s)
{
    return TALLY(CG_TALLY_HAS_STOPPED) != 0.0;
}

CG_FN void cg_take_new_instant(cg_lane s)
{
    bool mine = cg_has_new_instant(s);
    bool is_jacobian = JOB(wants_jacobian) != 0;
    bool is_first = mine && OWN(instant) == 0 && !HAS(CG_IS_RUN_AGAIN);
    CG_EACH (i, JOB(slope_count), is_first)
        STATE(slopes, i) = 0.0;
    CG_EACH (tank, NET(tank_count), is_first)
        STATE(by_volume, tank) = 0.0;
    if (is_first && CG_LEADS) {
        STATE(notes, CG_NOTE_VALIDITY) = cg_double(CG_SMOOTH);
        STATE(notes, CG_NOTE_LINK) = STATE(notes, CG_NOTE_TIME_S) = cg_double(CG_NONE);
        SWEEP(CG_SWEEP_BY_TIME) = SWEEP(CG_SWEEP_STEP_S) = 0.0;
        SWEEP(CG_SWEEP_STEP_END) = cg_double(CG_ENDED_BY_CLOCK);
    }
    bool has_caught_up = mine && HAS(CG_IS_RUN_AGAIN) && cg_double(OWN(instant)) == SWEEP(CG_SWEEP_NEXT);
    cg_record_frame(s, mine);
    bool is_parked = mine && (is_jacobian || has_caught_up || OWN(phase) == CG_PHASE_ENDED);
    if (is_parked && CG_LEADS) {
        int next = is_jacobian ? cg_next_row(s, 0) : OWN(instant);
        SWEEP(CG_SWEEP_NEXT) = cg_double(cg_has_stopped(s) ? CG_NONE : next);
        SWEEP(CG_SWEEP_IS_FACTORED) = 0.0;
    }
    if (is_parked)
        OWN(phase) = CG_PHASE_PARKED;
    cg_barrier(); // before the frame and the sweep are read
    if (is_jacobian)
        cg_step_slopes(s, mine);
}

CG_FN bool cg_can_sweep(cg_lane s)
{
    int next = OWN(phase) == CG_PHASE_PARKED ? cg_int(SWEEP(CG_SWEEP_NEXT)) : CG_NONE;
    return next != CG_NONE && (JOB(wants_jacobian) != 0 || next > OWN(instant) - JOB(frame_count));
}

CG_FN void cg_seed(cg_lane s, cg_lanes busy)
{
    if (JOB(wants_jacobian) != 0) {
        CG_EACH_OF (i, 0, JOB(slope_count), busy)
            STORE(slopes, i, cg_uniform(0.0));
        CG_EACH_OF (tank, 0, NET(tank_count), busy)
            STORE(by_volume, tank, cg_uniform(0.0));
    }
    cg_clear_seeds(s, busy);
    CG_EACH_LANE
    {
        bool mine = cg_is_chosen(s, busy);
        bool is_gradient = JOB(wants_jacobian) == 0;
        if (is_gradient && JOB(duration_s) > 0) {
            if (mine && CG_LEADS)
                cg_step_back(s, cg_my_frame(s));
            cg_barrier(); // before a sensor adds to a tank's seed
        }
        int mark = mine && is_gradient ? cg_int(TAPE(cg_my_frame(s) + CG_FRAME_MARK)) : CG_NONE;
        int count = is_gradient ? cg_count_seeds(s, mark) : 1;
        CG_EACH (rank, CG_TEAM_SIZE, mine)
            for (int i = 0; i < count; i++)
                cg_seed_field(s, rank, cg_my_frame(s), is_gradient ? cg_gradient_seed(s, mark, i) : cg_row_seed(s));
    }
}

CG_FN void cg_collect(cg_lane s, cg_lanes busy)
{
    cg_add_slopes(s, busy);
    if (JOB(wants_jacobian) != 0)
        cg_chain_volumes(s, busy);
    CG_EACH_LANE
    {
        if (JOB(wants_jacobian) != 0)
            cg_leave_row(s, cg_is_chosen(s, busy));
        else
            cg_leave_frame(s, cg_is_chosen(s, busy));
    }
    cg_barrier(); // before anyone asks whether the sweep goes on
}

CG_FN void cg_let_go(cg_lane s)
{
    if (OWN(phase) != CG_PHASE_PARKED)
        return;
    if (SWEEP(CG_SWEEP_NEXT) != cg_double(CG_NONE)) {
        OWN(phase) = CG_PHASE_LOAD;
        OWN(flags) = CG_IS_RUN_AGAIN;
    } else if (JOB(wants_jacobian) != 0 && OWN(time_s) < cg_end_s(s) && !cg_has_stopped(s)) {
        OWN(phase) = CG_PHASE_REPORTED;
    } else {
        OWN(phase) = CG_PHASE_IDLE;
        double link = STATE(notes, CG_NOTE_LINK) + 1.0;
        if (CG_LEADS)
            MY_RESULT(CG_TALLY_NOTES) =
                STATE(notes, CG_NOTE_VALIDITY) +
                (link * CG_PER_NOTED_LINK < CG_PER_NOTED_SECOND ? link * CG_PER_NOTED_LINK : 0.0) +
                (STATE(notes, CG_NOTE_TIME_S) + 1.0) * CG_PER_NOTED_SECOND;
    }
}

// A kernel takes one step alone.
#ifdef CG_ONLY_STEP
#define CG_DERIVES(step) ((step) == CG_ONLY_STEP)
#else
#define CG_DERIVES(step) true
#endif

CG_FN void cg_sweep_once(cg_lane s, cg_lanes busy)
{
    if (CG_DERIVES(CG_DERIVE_FACTOR)) {
        if (cg_any_lane(s, CG_LANES_WHERE(cg_is_chosen(s, busy) && SWEEP(CG_SWEEP_IS_FACTORED) == 0.0)))
            cg_factor_frames(s, busy);
    }
    if (CG_DERIVES(CG_DERIVE_SEED))
        cg_seed(s, busy);
    if (CG_DERIVES(CG_DERIVE_SOLVE))
        cg_solve_adjoint(s, busy);
    if (CG_DERIVES(CG_DERIVE_COLLECT))
        cg_collect(s, busy);
}

CG_FN void cg_differentiate(cg_lane s)
{
    if (CG_DERIVES(CG_DERIVE_DEVICES) || CG_DERIVES(CG_DERIVE_RECORD)) {
        if (cg_any_lane(s, CG_LANES_WHERE(cg_has_new_instant(s)))) {
            CG_EACH_LANE
            {
                if (CG_DERIVES(CG_DERIVE_DEVICES))
                    cg_record_devices(s, cg_has_new_instant(s));
                if (CG_DERIVES(CG_DERIVE_RECORD))
                    cg_take_new_instant(s);
            }
        }
    }
    if (cg_any_lane(s, CG_LANES_WHERE(OWN(phase) > CG_PHASE_IDLE))) {
        CG_EACH_LANE
        {
            if (CG_DERIVES(CG_DERIVE_FACTOR) && CG_LEADS) // on a CPU a trial spoils the whole group's factors
                SWEEP(CG_SWEEP_IS_FACTORED) = 0.0;
        }
        return;
    }
    cg_lanes busy = CG_LANES_WHERE(cg_can_sweep(s));
    if (cg_any_lane(s, busy))
        cg_sweep_once(s, busy);
    if (!CG_DERIVES(CG_DERIVE_COLLECT) || cg_any_lane(s, CG_LANES_WHERE(cg_can_sweep(s))))
        return;
    CG_EACH_LANE
    {
        cg_let_go(s);
    }
}

#endif
