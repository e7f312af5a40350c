// Water quality as a stage of the simulation, in the subset common to C and GLSL. It is fed the solved instants of a
// lane of the hydraulics as frames, and takes each scenario's water from one to the next. A driver defines the prelude,
// includes this, and calls cg_work_on_feed until no frame is left.
//
// `s` is a scenario, which a team works on: one thread on a CPU, a workgroup on a GPU. A team function must be reached
// by all of them, and CG_SHARED shares a loop among them. The others concern one element. The work comes in bounded
// pieces, so that a driver can pause between any two. Beside the accessors of layout.h, the prelude gives:
//
//   cg_team_or, cg_team_min    over the team, of ints; both are barriers
//   cg_take_tickets(s, n)      the next n of a count that the team shares; cg_count_tickets ends it, and is a barrier
//   FEED(name), cg_open_frame  the lane's cg_feed; and makes its next frame, and that one's scenario, those in hand
//   cg_log_quirk               and cg_wants_quirk, which is false once a search for it could tell nothing new
//   CG_BALANCE(part, mass)     adds to the mass balance, which only a single run keeps
#ifndef CG_QUALITY_STAGE_H
#define CG_QUALITY_STAGE_H

// Each builds on those before it.
// clang-format off
#include "shaders/water/quality/elements.h"
#include "shaders/water/quality/segments.h"
#include "shaders/water/quality/tanks.h"
#include "shaders/water/quality/wall.h"
#include "shaders/water/quality/reactions.h"
#include "shaders/water/quality/sources.h"
#include "shaders/water/quality/order.h"
#include "shaders/water/quality/idle.h"
#include "shaders/water/quality/directions.h"
#include "shaders/water/quality/check_valves.h"
#include "shaders/water/quality/transport.h"
#include "shaders/water/quality/results.h"
#include "shaders/water/quality/edits.h"
#include "shaders/water/quality/start.h"
// clang-format on

#define CG_SORTED_AT_ONCE 1024

// Work is counted roughly, in turns of a loop by one thread.
CG_FN int cg_work_of_passes(cg_stage s, int passes)
{
    return passes * (PLAN(node_count) / CG_TEAM_SIZE + 1);
}

// Makes the edits that are due, and starts the water if the scenario is fresh or its type of analysis has changed. At
// an instant it also takes what the hydraulics have edited.
CG_FN void cg_settle_settings(cg_stage s, bool is_at_instant)
{
    bool begins_advance = is_at_instant && FRAME_IS(CG_FED_IS_FIRST);
    bool is_fresh = is_at_instant && FRAME_IS(CG_FED_IS_FRESH);
    bool is_resized = is_at_instant && FRAME_IS(CG_FED_WAS_EDITED) && PLAN(varies_links) != 0;
    if (!begins_advance && !is_resized && RUN(time_s) < RUN(next_edit_s))
        return;
    if (is_fresh)
        cg_load_settings(s);
    int mode = RUN(mode);
    int trace_node = RUN(trace_node);
    CG_SHARED(k, is_resized ? PLAN(link_count) : 0)
    cg_take_size(s, k, !is_fresh);
    cg_barrier(); // before an edit reads a size
    cg_apply_due_edits(s, begins_advance, !is_fresh);
    if (is_fresh || RUN(mode) != mode || (mode == CG_QUALITY_TRACE && RUN(trace_node) != trace_node))
        cg_start_water(s, is_fresh);
    cg_follow_settings(s);
}

CG_FN void cg_fit_walls(cg_stage s)
{
    CG_SHARED(k, RUN_HAS(CG_RUN_HAS_WALLS) ? PLAN(link_count) : 0)
    cg_fit_wall_to_flow(s, k);
    cg_barrier(); // before the laws are read
}

// A hydraulic step is cut into quality steps from its start. An edit cuts one of those again.
CG_FN void cg_take_step(cg_stage s, int end_s)
{
    int step_s = PLAN(step_s) - (RUN(time_s) - RUN(hydraulic_start_s)) % PLAN(step_s);
    step_s = end_s - RUN(time_s) < step_s ? end_s - RUN(time_s) : step_s;
    step_s = RUN(next_edit_s) - RUN(time_s) < step_s ? RUN(next_edit_s) - RUN(time_s) : step_s;
    if (RUN_HAS(CG_RUN_IS_REACTING))
        cg_react_everywhere(s, step_s);
    cg_transport(s, cg_double(step_s));
    if (PLAN(is_corrected) == 0 && cg_wants_quirk(s, CG_QUIRK_EMPTY_CHECK_VALVE))
        CG_SHARED(i, PLAN(odd_count))
    cg_follow_missing_water(s, i, cg_double(step_s));
    RUN(time_s) += step_s;
    cg_sum_up_step(s, step_s);
    cg_barrier(); // before the nodes change again
}

CG_FN void cg_take_frame(cg_stage s)
{
    int time_s = FED_WHOLE(head, CG_FED_TIME_S);
    if (FRAME_IS(CG_FED_IS_FIRST)) {
        RUN(scenario) = FED_WHOLE(head, CG_FED_SCENARIO);
        RUN(start_s) = RUN(time_s) = time_s;
        cg_begin_summary(s);
    }
    RUN(hydraulic_start_s) = RUN(time_s);
    // EPANET's mean rates take in the step that ends at the report start.
    bool is_reporting = (PLAN(is_corrected) != 0 ? RUN(time_s) : time_s) >= PLAN(report_start_s);
    RUN(flags) = (RUN(flags) & ~CG_RUN_IS_REPORTING) | (is_reporting ? CG_RUN_IS_REPORTING : 0);
    if (RUN_HAS(CG_RUN_IS_INERT))
        RUN(time_s) = time_s;
    RUN(phase) = RUN(time_s) == time_s ? CG_RUN_SETTLES : CG_RUN_MOVES;
}

// Once the water has reached the frame's time.
CG_FN void cg_end_hydraulic_step(cg_stage s)
{
    int step_s = RUN(time_s) - RUN(hydraulic_start_s);
    bool has_moved = step_s > 0 && !RUN_HAS(CG_RUN_IS_INERT);
    CG_SHARED(i, has_moved ? RUN(trickle_count) : 0)
    cg_watch_trickle(s, WHOLE(trickles, i), step_s);
    CG_SHARED(q, has_moved && RUN(level_count) == 0 && RUN_HAS(CG_RUN_IS_REACTING) ? CG_QUEUE_COUNT : 0)
    cg_watch_unvisited(s, q);
    cg_barrier(); // before anything is edited
    CG_SHARED(tank, PLAN(tank_count))
    {
        REAL(tank_max_ft3, tank) = FED_REAL(max_ft3, tank);
        WHOLE(tank_flags, tank) &= ~CG_TANK_IS_FULL;
    }
    CG_SHARED(pattern, PLAN(pattern_count))
    REAL(factor, pattern) = FED_REAL(factor, pattern);
    cg_barrier(); // before the tanks are filled
}

// Readies the hydraulic step that begins at the frame's time, and returns whether the nodes must be sorted for it.
CG_FN bool cg_begin_hydraulic_step(cg_stage s)
{
    CG_SHARED(tank, PLAN(tank_count))
    WHOLE(tank_flags, tank) |= FED_REAL(volume_ft3, tank) >= FED_REAL(max_ft3, tank) ? CG_TANK_IS_FULL : 0;
    return !FRAME_IS(CG_FED_IS_LAST) && !RUN_HAS(CG_RUN_IS_INERT) && cg_take_flows(s);
}

CG_FN int cg_move(cg_stage s)
{
    if (RUN(filled_count) > 0 && !cg_enlarge_rings(s))
        return 0;
    int end_s = FED_WHOLE(head, CG_FED_TIME_S);
    cg_take_step(s, end_s);
    RUN(phase) = RUN(time_s) == end_s || RUN(time_s) >= RUN(next_edit_s) ? CG_RUN_SETTLES : CG_RUN_MOVES;
    bool reacts_by_segment = RUN(mode) == CG_QUALITY_CHEMICAL && RUN_HAS(CG_RUN_IS_REACTING);
    return cg_work_of_passes(s, 16) + 16 * RUN(level_count) + (reacts_by_segment ? RUN(used_segments) / 8 : 0);
}

// What falls due as an advance ends is left to the next.
CG_FN int cg_settle(cg_stage s)
{
    bool has_arrived = RUN(time_s) == FED_WHOLE(head, CG_FED_TIME_S);
    bool ends_advance = has_arrived && FRAME_IS(CG_FED_IS_LAST) && !FRAME_IS(CG_FED_IS_FIRST);
    if (has_arrived)
        cg_end_hydraulic_step(s);
    if (FRAME_IS(CG_FED_IS_FRESH) || (PLAN(only_reads) == 0 && !ends_advance))
        cg_settle_settings(s, has_arrived);
    RUN(phase) = CG_RUN_TURNS;
    return cg_work_of_passes(s, FRAME_IS(CG_FED_IS_FIRST) ? 64 : 2);
}

// After an edit in mid-step the flows stay as they are, but the walls' laws have been made anew.
CG_FN int cg_turn_water(cg_stage s)
{
    bool has_arrived = RUN(time_s) == FED_WHOLE(head, CG_FED_TIME_S);
    RUN(phase) = !has_arrived ? CG_RUN_MOVES : cg_begin_hydraulic_step(s) ? CG_RUN_SORTS : CG_RUN_REPORTS;
    RUN(sort).placed_count = 0;
    if (!has_arrived || !FRAME_IS(CG_FED_IS_LAST))
        cg_fit_walls(s);
    return cg_work_of_passes(s, 16);
}

CG_FN int cg_sort_on(cg_stage s)
{
    bool begins = RUN(sort).placed_count == 0;
    if (CG_LEADS)
        RUN(sort) = cg_sort_some(s, begins ? cg_begin_sort(s) : RUN(sort), CG_SORTED_AT_ONCE);
    // Only the leader needs the rest.
    RUN(sort).placed_count = cg_team_or(s, CG_LEADS ? RUN(sort).placed_count : 0);
    if (RUN(sort).placed_count == PLAN(node_count)) {
        RUN(level_count) = cg_team_or(s, CG_LEADS ? RUN(sort).level_count : 0);
        RUN(phase) = CG_RUN_REPORTS;
        CG_SHARED(node, PLAN(node_count))
        cg_list_visit(s, node);
        cg_list_pours(s);
    }
    return (begins ? PLAN(node_count) : 0) +
           6 * (PLAN(node_count) < CG_SORTED_AT_ONCE ? PLAN(node_count) : CG_SORTED_AT_ONCE);
}

CG_FN int cg_finish_frame(cg_stage s)
{
    cg_report_instant(s);
    if (FRAME_IS(CG_FED_IS_LAST) && PLAN(saves_end) != 0)
        FEED(need) = CG_AWAITS_SAVING;
    RUN(phase) = CG_RUN_TAKES_FRAME;
    return cg_work_of_passes(s, 2) + (FED_WHOLE(head, CG_FED_ROW) == CG_NONE ? 0 : RUN(used_segments) / 16);
}

// A kernel takes some of the phases alone. As one, they take NVIDIA's compiler far longer, and more registers.
#ifndef CG_TAKES_PHASE
#define CG_TAKES_PHASE(phase) true
#endif
#define CG_IS_IN(which) (CG_TAKES_PHASE(which) && RUN(phase) == (which))

// Takes the frame in hand one piece further, and returns the work done. The frame is done when the phase is
// CG_RUN_TAKES_FRAME again.
CG_FN int cg_work_on_frame(cg_stage s)
{
    if (CG_IS_IN(CG_RUN_MOVES))
        return cg_move(s);
    if (CG_IS_IN(CG_RUN_SETTLES))
        return cg_settle(s);
    if (CG_IS_IN(CG_RUN_TURNS))
        return cg_turn_water(s);
    if (CG_IS_IN(CG_RUN_SORTS))
        return cg_sort_on(s);
    return CG_IS_IN(CG_RUN_REPORTS) ? cg_finish_frame(s) : 0;
}

// Takes the lane's frames on until they run out, the host is needed, or about this much work is done.
CG_FN void cg_work_on_feed(cg_stage s, int budget)
{
    FEED(scenario) = FEED(need) == CG_AWAITS_NOTHING ? CG_NONE : FEED(scenario);
    for (int work = 0; FEED(read) < FEED(written) && FEED(need) == CG_AWAITS_NOTHING;) {
        cg_open_frame(s);
        FEED(scenario) = FED_WHOLE(head, CG_FED_SCENARIO);
        if (RUN(phase) == CG_RUN_TAKES_FRAME)
            cg_take_frame(s);
        if (work >= budget || !CG_TAKES_PHASE(RUN(phase)))
            break;
        work += cg_work_on_frame(s);
        if (RUN(phase) != CG_RUN_TAKES_FRAME)
            continue;
        FEED(read)++;
        FEED(scenario) = FEED(need) == CG_AWAITS_NOTHING ? CG_NONE : FEED(scenario);
    }
}

#endif
