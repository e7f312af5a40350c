// Every number and array of the water quality stage, listed once for C and GLSL. A prelude maps the accessors:
//
//   PLAN(name), PLANNED(name, i)    the network and the job: the same for every scenario
//   RUN(name)                       one scenario's counters; on a GPU every thread of its team keeps an equal copy
//   REAL(name, i), WHOLE(name, i)   one scenario's arrays; NODE(i) and QUEUE(i) are those that every step reads
//   SEGMENT(place)                  its arena, in which each queue has a ring
//   FED(name, i)                    the frame in hand: what the hydraulics tell of one solved instant
//
// Elements are numbered as in the model. The queues are those of the links, and then those of the tanks. Qualities
// stay in the file's units, and a "mass" is a quality times cubic feet until it is reported.
#ifndef CG_QUALITY_LAYOUT_H
#define CG_QUALITY_LAYOUT_H
#include "shaders/water/quality/kinds.h"

#define CG_QUALITY_TEAM 32 // threads for one scenario on a GPU
#define CG_FIRST_RING 4    // segments
#define CG_QUEUE_COUNT (PLAN(link_count) + PLAN(tank_count))
#define CG_IF_CHEMICAL(count) (PLAN(has_chemical) * (count))

// clang-format off
#define CG_QUALITY_PLAN_REALS(X) \
    X(tolerance) X(least_effect) X(limiting_potential) X(bulk_order) X(tank_order) \
    X(global_bulk_per_day) X(global_wall_per_day) X(roughness_correlation) X(roughness_ratio_scale) \
    X(viscosity_ft2_per_s) X(diffusivity_ft2_per_s) X(turbulent_factor) X(wall_to_feet) \
    X(low) X(high) X(threshold) X(hazard)

// A scenario's result is a row of a ring. Its picks lie from picks_at on, and its summary at summary_at.
#define CG_QUALITY_PLAN_INTS(X) \
    X(node_count) X(junction_count) X(tank_count) X(link_count) X(odd_count) X(pattern_count) \
    X(mode) X(trace_node) X(headloss) X(wall_order) X(step_s) X(report_start_s) X(report_step_s) \
    X(is_corrected) X(has_chemical) X(has_negative_factors) X(varies_links) \
    X(duration_s) X(window_s) X(sensor_count) X(goes_on) X(is_kept) X(only_reads) X(saves_end) \
    X(edit_count) X(shared_edit_count) X(listed_count) X(start_count) X(start_size) \
    X(pick_count) X(row_pick_count) X(picks_at) X(summary_at) X(ring_size) X(cell_count) X(result_size) \
    X(real_settings_size) X(whole_settings_size) X(frame_size) X(frame_count)

// The odd links are those that are not plain pipes. A node's ends, in descending link number, are each a link and the
// node beyond it; the second is doubled, and has 1 added where the link starts at this node.
#define CG_QUALITY_REAL_TABLES(X) \
    X(real_settings, PLAN(real_settings_size)) X(mixing_fraction, PLAN(tank_count)) \
    X(edit_factor, PLAN(edit_count)) X(edit_offset, PLAN(edit_count)) X(start, PLAN(start_size))

#define CG_QUALITY_WHOLE_TABLES(X) \
    X(ends, 4 * PLAN(link_count)) X(first_end, PLAN(node_count) + 1) \
    X(link_from, PLAN(link_count)) X(link_to, PLAN(link_count)) X(link_type, PLAN(link_count)) \
    X(odd_link, PLAN(odd_count)) X(mixing, PLAN(tank_count)) X(whole_settings, PLAN(whole_settings_size)) \
    X(engine_link, PLAN(link_count)) X(engine_node, PLAN(node_count)) X(sensor, PLAN(sensor_count)) \
    X(edit_first, PLAN(listed_count) + 1) X(edit_kind, PLAN(edit_count)) X(edit_index, PLAN(edit_count)) \
    X(edit_operation, PLAN(edit_count)) X(edit_column, PLAN(edit_count)) \
    X(edit_time_s, PLAN(edit_count)) X(edit_time_column, PLAN(edit_count)) X(start_first, PLAN(start_count)) \
    X(pick_field, PLAN(pick_count)) X(pick_index, PLAN(pick_count)) X(pick_place, PLAN(pick_count))

// What a scenario may edit. Each list is the start of its block, and the plan has the file's values.
#define CG_QUALITY_REAL_SETTINGS(X) \
    X(initial_quality, PLAN(node_count)) X(source_strength, CG_IF_CHEMICAL(PLAN(node_count))) \
    X(length_ft, PLAN(link_count)) X(diameter_ft, PLAN(link_count)) X(roughness, CG_IF_CHEMICAL(PLAN(link_count))) \
    X(own_bulk_per_day, CG_IF_CHEMICAL(CG_QUEUE_COUNT)) X(own_wall_per_day, CG_IF_CHEMICAL(PLAN(link_count)))

#define CG_QUALITY_WHOLE_SETTINGS(X) \
    X(source_type, CG_IF_CHEMICAL(PLAN(node_count))) X(source_pattern, CG_IF_CHEMICAL(PLAN(node_count))) \
    X(own_coefficients, CG_IF_CHEMICAL(CG_QUEUE_COUNT))

#define CG_QUALITY_REALS(X) \
    CG_QUALITY_REAL_SETTINGS(X) \
    X(own_share, PLAN(is_corrected) * PLAN(junction_count)) X(trickled_ft3, PLAN(link_count)) \
    X(released, PLAN(node_count)) \
    X(missing_quality, PLAN(odd_count)) X(missing_entered, PLAN(odd_count)) \
    X(tank_max_ft3, PLAN(tank_count)) X(factor, PLAN(pattern_count)) \
    X(laws, CG_IF_CHEMICAL(CG_LAW_SIZE * CG_QUEUE_COUNT)) X(walls, CG_IF_CHEMICAL(CG_WALL_SIZE * PLAN(link_count))) \
    X(shares, CG_QUALITY_SHARE_SIZE * CG_QUALITY_TEAM)

#define CG_QUALITY_WHOLES(X) \
    CG_QUALITY_WHOLE_SETTINGS(X) \
    X(flowed_until_s, PLAN(link_count)) X(tank_flags, PLAN(tank_count)) X(trickles, PLAN(link_count)) \
    X(filled, 2 * CG_QUEUE_COUNT) X(visits, 4 * PLAN(node_count)) X(links_at, 2 * PLAN(link_count)) \
    X(places, 4 * PLAN(node_count)) X(beyond, 2 * PLAN(link_count)) X(level_first, PLAN(node_count) + 2) \
    X(ready, PLAN(node_count) + 1) X(placed, PLAN(node_count)) X(trail, 2 * PLAN(node_count)) \
    X(poured_from, PLAN(link_count)) X(late_links, PLAN(link_count))

// A frame is made of 32-bit words. Flows are single, as EPANET hands them to its own quality solver. Pattern 0 is the
// constant 1. The sizes of links are there only if the frame WAS_EDITED.
#define CG_FED_WHOLES(X) X(head, CG_FED_HEAD_SIZE)
#define CG_FED_SINGLES(X) X(flow_cfs, PLAN(link_count)) X(demand_cfs, PLAN(junction_count))
#define CG_FED_REALS(X) \
    X(volume_ft3, PLAN(tank_count)) X(max_ft3, PLAN(tank_count)) X(factor, PLAN(pattern_count)) \
    X(length_ft, PLAN(varies_links) * PLAN(link_count)) X(diameter_ft, PLAN(varies_links) * PLAN(link_count)) \
    X(roughness, PLAN(varies_links) * PLAN(link_count))

// The plan also says where each array begins in its block.
#define CG_PLAN_REAL(name) double name;
#define CG_PLAN_WHOLE(name) int name;
#define CG_PLAN_TABLE(name, count) int table_##name;
#define CG_PLAN_ARRAY(name, count) int array_##name;
#define CG_PLAN_FRAME(name, count) int frame_##name;
CG_STRUCT(cg_quality_plan)
{
    CG_QUALITY_PLAN_REALS(CG_PLAN_REAL) CG_QUALITY_PLAN_INTS(CG_PLAN_WHOLE)
    CG_QUALITY_REAL_TABLES(CG_PLAN_TABLE) CG_QUALITY_WHOLE_TABLES(CG_PLAN_TABLE)
    CG_QUALITY_REALS(CG_PLAN_ARRAY) CG_QUALITY_WHOLES(CG_PLAN_ARRAY)
    CG_FED_WHOLES(CG_PLAN_FRAME) CG_FED_SINGLES(CG_PLAN_FRAME) CG_FED_REALS(CG_PLAN_FRAME)
    int nodes_at_bytes, reals_at_bytes, wholes_at_bytes, slot_bytes; // a scenario's slot begins with its queues
};
// clang-format on

// Indices in a frame's head.
#define CG_FED_SCENARIO 0
#define CG_FED_TIME_S 1
#define CG_FED_FLAGS 2
#define CG_FED_ROW 3 // of the picks that are taken at this instant, or CG_NONE
#define CG_FED_HEAD_SIZE 4

#define CG_FED_IS_FIRST 1 // of this advance
#define CG_FED_IS_FRESH 2 // and the scenario has not been advanced before
#define CG_FED_IS_LAST 4  // of this advance
#define CG_FED_WAS_EDITED 8

// Some water of one quality. A second species would be a second member, and a second term wherever one is mixed.
CG_STRUCT(cg_segment)
{
    double volume_ft3, quality;
};

// The water in a link or a tank, from its outlet or oldest end, as a ring in the arena. Between quality steps a ring
// always has room for one more segment.
CG_STRUCT(cg_queue)
{
    int at, mask; // where the ring lies, and its size less 1; the size is a power of two
    int head, count;
    float flow_cfs; // of a link: the size of its flow
    int direction;  // its sign, or 0 if it is too small to order the visits
    int facing;     // the way in which the link is taken to flow, 1 or -1
    int outlet;     // where the queue's outlet truly lies: 1 at the end node, -1 at the start node
};

CG_STRUCT(cg_quality_node)
{
    double quality;
    float demand_cfs; // of a junction; negative when water enters
    int flags;
};

#define CG_NODE_IS_SPECIAL 1 // a tank, a reservoir, the traced node, or a junction with a source
#define CG_NODE_IS_STILL 2   // none of its links has a direction
#define CG_NODE_IS_IDLE 4    // such a junction, if no consumer draws water at it or through it

// Bits of `tank_flags`: full by the hydraulics, at the start of the step; and whether a FIFO or LIFO tank has had a net
// inflow while full, and while not.
#define CG_TANK_IS_FULL 1
#define CG_TANK_HAS_SPILT 2
#define CG_TANK_HAS_KEPT 4
#define CG_TANK_IS_LEVELLED 8  // by an edit, as the run starts
#define CG_TANK_IS_REFILLED 16 // likewise, a reservoir is given its quality

// Bits of `own_coefficients`.
#define CG_HAS_OWN_BULK 1
#define CG_HAS_OWN_WALL 2

// A queue's part of `laws`. The wall rate is sgn(wall_per_s) min(|wall_per_s| c, wall_cap_per_s).
#define CG_LAW_BULK_PER_S 0
#define CG_LAW_WALL_PER_S 1
#define CG_LAW_WALL_CAP_PER_S 2
#define CG_LAW_CHANGE 3 // of the latest step: the sum of |change in quality| times volume
#define CG_LAW_SIZE 4
#define CG_WALL_SIZE 4 // a cg_wall

// What each thread of a team adds up for the summary, in its part of `shares`. An extreme is a value, a node and a
// time.
#define CG_SHARE_DRAWN_FT3 0
#define CG_SHARE_OUTSIDE_FT3 1
#define CG_SHARE_MASS 2
#define CG_SHARE_CONTAMINATED_FT3 3
#define CG_SHARE_HIGHEST 4
#define CG_SHARE_LOWEST 7 // with its value negated
#define CG_QUALITY_SHARE_SIZE 10

// The summary in a scenario's result: those, and then these.
#define CG_SUMMARY_DETECTION_S 10
#define CG_SUMMARY_DETECTION_NODE 11
#define CG_SUMMARY_QUIRKS 12
#define CG_SUMMARY_MODE 13
#define CG_SUMMARY_SIZE 14

// How far a sort of the nodes has come.
CG_STRUCT(cg_sort)
{
    int placed_count, ready_count;
    int trail_count, trailed_count; // placed nodes that may have an unplaced neighbour; those offered to that list
    int lowest_unplaced, level_count;
};

// One scenario's counters. C and std430 lay this out alike. Only CG_RUN_SETTLES may change the global coefficients and
// edits_from_s, and only CG_RUN_TURNS and CG_RUN_SORTS the sort: the kernels of the other phases do not store them.
CG_STRUCT(cg_quality_run)
{
    double clock_h; // water in pipes ages all at once: links store an age less this, which is 0 for other modes
    double global_bulk_per_day, global_wall_per_day;
    cg_sort sort;
    int phase, flags, scenario, mode, trace_node;
    int start_s, time_s;           // of the advance; up to which the water has moved
    int hydraulic_start_s;         // of the step in hand
    int reacted_for_s;             // the length of the latest quality step
    int edits_from_s, next_edit_s; // edits before the first have been made
    int level_count;               // of the visits; 0 until the first sort
    int trickle_count, filled_count, late_count;
    int used_segments; // of the arena
    int detection_s, detection_node, quirks;
};

#define CG_RUN_IS_REACTING 1 // water age, or a chemical with any reaction coefficient
#define CG_RUN_HAS_WALLS 2
#define CG_RUN_CAN_BE_NEGATIVE 4 // a source may take a quality below 0
#define CG_RUN_IS_INERT 8        // no substance is present and none can appear
#define CG_RUN_WAS_ORDERED 32    // its saved state had an order of visits
#define CG_RUN_IS_REPORTING 16   // the hydraulic step in hand counts towards the mean rates

// Where a scenario is with the frame in hand.
#define CG_RUN_TAKES_FRAME 0
#define CG_RUN_MOVES 1
#define CG_RUN_SETTLES 2 // at the frame's time, or at an edit before it
#define CG_RUN_TURNS 3
#define CG_RUN_SORTS 4
#define CG_RUN_REPORTS 5

// The frames on their way from a lane of the hydraulics, in a ring of frame_count, and what the stage waits for.
CG_STRUCT(cg_feed)
{
    int written, read;
    int ended;    // 1 more than the latest scenario whose last frame was written
    int scenario; // the earliest that the stage has yet to finish with, or CG_NONE
    int need;
    int wanted_segments; // if it needs room
};

#define CG_AWAITS_NOTHING 0
#define CG_AWAITS_ROOM 1       // a larger arena
#define CG_AWAITS_SAVING 2     // its scenario has ended, and the host is to take the water's state
#define CG_AWAITS_MORE_TURNS 3 // of a loop than the device allows, so its work is lost

// The water's part of a saved state: a head, and then rows for the nodes, the queues and the segments.
#define CG_SAVED_MODE 0
#define CG_SAVED_TRACE_NODE 1
#define CG_SAVED_CLOCK_H 2
#define CG_SAVED_IS_ORDERED 3
#define CG_SAVED_CAN_BE_NEGATIVE 4
#define CG_SAVED_SEGMENT_COUNT 5
#define CG_SAVED_HEAD_SIZE 6
#define CG_SAVED_NODE_SIZE 2  // quality; the own share of an idle junction, or -1
#define CG_SAVED_QUEUE_SIZE 7 // first segment, count, direction, facing, outlet, flowed_until_s, a pipe's volume
#define CG_SAVED_QUEUES_AT(node_count) (CG_SAVED_HEAD_SIZE + CG_SAVED_NODE_SIZE * (node_count))

#endif
