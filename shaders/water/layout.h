// Every number and array that the hydraulic engine reads or writes, listed once. Each driver's prelude expands these
// lists into its own storage, behind the same accessors:
//
//   NET(name), TABLE(name, i)   the network: the same for every job
//   JOB(name), INPUT(name, i)   the job: the same for every scenario
//   STATE(name, i)              one scenario's arrays, all doubles, with the scenario as the fastest index in memory
//   OWN(name)                   one scenario's counters; on a GPU every thread of its team keeps an equal copy
//
// The engine numbers elements its own way. Nodes: junctions in elimination order, padded to junction_slots; tanks and
// reservoirs; one virtual node per regulator (a PRV or PSV). Links: pipes, those of branches first, padded to
// pipe_slots; pumps; regulators; other valves; two virtual links per regulator. Pumps and valves are "devices". Pattern
// 0 is the constant 1.
#ifndef CG_WATER_LAYOUT_H
#define CG_WATER_LAYOUT_H
#include "shaders/water/derivatives/layout.h"
#include "shaders/water/edit_list.h"
#include "shaders/water/factor/tasks.h"
#include "shaders/water/fields/list.h"
#include "shaders/water/kinds.h"

#define CG_PADDING 8 // arrays are padded to the widest vector

// clang-format off
#define CG_NET_REALS(X) \
    X(accuracy) X(damp_limit) X(head_error_ft) X(flow_change_cfs) X(head_tolerance_ft) X(flow_tolerance_cfs) \
    X(gradient_floor) X(viscosity_ft2_per_s) X(specific_gravity) X(emitter_power) X(emitter_pressure_per_ft) \
    X(flow_per_cfs) X(length_per_ft) X(volume_per_ft3) X(pump_efficiency_percent) X(quanta_per_cfs)

#define CG_NET_INTS(X) \
    X(junction_count) X(junction_slots) X(tank_count) X(node_count) X(category_count) \
    X(pipe_slots) X(pump_count) X(regulator_count) X(device_count) X(link_count) X(checked_count) X(chord_count) \
    X(level_count) X(top_level_count) X(task_count) X(entry_count) X(row_count) X(term_count) X(incidence_count) \
    X(tree_count) X(branch_count) X(branch_pipe_count) X(branch_level_count) X(is_skeleton) \
    X(core_count) X(panel_count) X(stage_count) X(push_count) \
    X(pattern_count) X(factor_count) X(curve_count) X(point_count) \
    X(controlled_count) X(control_count) X(has_pressure_controls) X(has_speed_patterns) X(has_quirky_valves) \
    X(ruled_count) X(rule_count) X(premise_count) X(action_count) X(reads_system_demand) \
    X(headloss) X(trials) X(extra_trials) X(check_frequency) X(max_check) X(emitter_backflow) \
    X(hydraulic_step_s) X(rule_step_s) X(pattern_step_s) X(pattern_start_s) X(report_step_s) X(start_clock_s)

// X(name, length). A table named *_first holds where each element's share of the tables after it begins.
#define CG_REAL_TABLES(X) \
    X(base_demand_cfs, NET(category_count)) X(incidence_sign, NET(incidence_count)) \
    CG_LINK_VALUES(CG_LINK_TABLE, X) CG_NODE_VALUES(CG_NODE_TABLE, X) \
    X(resistance, NET(link_count)) X(minor, NET(link_count)) X(branch_sign, NET(branch_pipe_count)) \
    X(pump_shutoff_ft, NET(pump_count)) X(pump_resistance, NET(pump_count)) X(pump_exponent, NET(pump_count)) \
    X(pump_zero_flow_ft, NET(pump_count)) \
    X(pump_power_hp, NET(pump_count)) X(pump_design_cfs, NET(pump_count)) X(pump_tariff, NET(pump_count)) \
    X(tank_area_ft2, NET(tank_count)) X(tank_min_head_ft, NET(tank_count)) X(tank_max_head_ft, NET(tank_count)) \
    X(tank_min_ft3, NET(tank_count)) X(tank_max_ft3, NET(tank_count)) \
    X(factors, NET(factor_count)) X(points, 2 * NET(point_count)) \
    X(control_setting, NET(control_count)) X(control_head_ft, NET(control_count)) \
    X(premise_value, NET(premise_count)) X(premise_scale, NET(premise_count)) X(action_setting, NET(action_count))

// The sums of the elimination. A network with branches has them again for its skeleton (factor/branches.h).
#define CG_SUM_TABLES(ROW, X) \
    ROW(X, row_first, NET(junction_count) + 1) ROW(X, row_pairs, 2 * NET(row_count)) \
    ROW(X, entry_slot, NET(entry_count)) \
    ROW(X, term_first, NET(entry_count) + 1) ROW(X, term_triples, 3 * NET(term_count)) \
    ROW(X, task_first, CG_PHASES_PER_LEVEL * NET(top_level_count) + 1) ROW(X, tasks, CG_TASK_INTS * NET(task_count))
#define CG_WHOLE_TABLE(X, name, count) X(name, count)
#define CG_SKELETON_TABLE(X, name, count) X(skeleton_##name, NET(branch_count) > 0 ? (count) : 0)

#define CG_INT_TABLES(X) \
    X(link_from, NET(link_count)) X(link_to, NET(link_count)) X(link_type, NET(link_count)) \
    X(link_source, NET(link_count)) X(checked_link, NET(checked_count)) X(device_curve, NET(device_count)) \
    X(incidence_first, NET(node_count) + 1) X(incidence_link, NET(incidence_count)) \
    X(stem_link, NET(junction_count)) X(stem_node, NET(junction_count)) X(forest_order, NET(junction_count)) \
    X(chord_link, NET(chord_count)) X(is_grounded, NET(junction_count)) \
    X(category_first, NET(junction_slots) + 1) X(category_pattern, NET(category_count)) \
    X(level_first, NET(level_count) + 1) \
    X(entry_first, NET(junction_count) + 1) X(entry_node, NET(entry_count)) \
    CG_SUM_TABLES(CG_WHOLE_TABLE, X) CG_SUM_TABLES(CG_SKELETON_TABLE, X) \
    X(branch_first, NET(branch_count) + 1) X(branch_pipes, CG_BRANCH_INTS * NET(branch_pipe_count)) \
    X(panel_first, NET(panel_count) + 1) X(stage_first, NET(stage_count) + 1) \
    X(stage_push_first, NET(stage_count) + 1) X(pushes, 2 * NET(push_count)) \
    X(pump_law, NET(pump_count)) X(pump_efficiency_curve, NET(pump_count)) X(pump_tariff_pattern, NET(pump_count)) \
    X(pump_has_tariff, NET(pump_count)) X(tank_has_min_volume, NET(tank_count)) \
    X(tank_curve, NET(tank_count)) X(tank_overflows, NET(tank_count)) \
    X(factor_first, NET(pattern_count) + 1) X(point_first, NET(curve_count) + 1) \
    X(controlled_link, NET(controlled_count)) X(control_first, NET(controlled_count) + 1) \
    X(control_order, NET(control_count)) \
    X(control_trigger, NET(control_count)) X(control_state, NET(control_count)) X(control_node, NET(control_count)) \
    X(control_time_s, NET(control_count)) X(control_enabled, NET(control_count)) X(control_source, NET(control_count)) \
    X(premise_first, NET(rule_count) + 1) X(premise_is_or, NET(premise_count)) X(premise_variable, NET(premise_count)) \
    X(premise_element, NET(premise_count)) X(premise_relation, NET(premise_count)) \
    X(ruled_link, NET(ruled_count)) X(action_first, NET(ruled_count) + 1) \
    X(action_rule, NET(action_count)) X(action_if_true, NET(action_count)) X(action_state, NET(action_count))

// A scenario's result is a row of result_size doubles: its tally, pick_count values for each reported mark, and,
// from end_state_at if that is not 0, its carried state at the end. Results and cells lie in rings of ring_size rows.
#define CG_JOB_INTS(X) \
    X(start_s) X(duration_s) X(report_start_s) X(is_batch) X(is_resumed) X(starts_warm) X(start_state_at) \
    X(is_corrected) X(goes_on_unbalanced) X(tracks_orders) X(is_split) X(share_count) X(kept_count) X(writes_kept) \
    X(varies_tanks) X(varies_curves) X(varies_controls) X(varies_accuracy) X(varies_backflow) \
    X(outflow_kinds) X(pattern_slots) X(varies_demands) X(varies_demand_patterns) X(shares_demands) \
    X(watches_links) X(takes_out_branches) \
    CG_PLAIN_VALUES(CG_VALUE_FLAG, X) X(varies_links) X(varies_resistance) X(varies_minor) \
    X(solves_again) X(wants_energy) X(wants_velocity) X(wants_margin) X(most_instants) X(pick_count) X(mark_count) X(observation_count) \
    CG_DERIVATIVE_INTS(X) X(ring_size) X(cell_count) X(result_size) X(end_state_at) \
    X(edit_count) X(shared_edit_count) X(bulk_edit_count) X(bulk_pipe_edit_count) X(listed_count) X(series_count) \
    X(sparse_at) X(carried_size) X(sparse_end) X(kept_size) X(preset_size)

#define CG_REAL_INPUTS(X) \
    X(preset, (1 + JOB(is_batch)) * JOB(preset_size)) X(series, JOB(series_count)) \
    X(edit_factor, JOB(edit_count)) X(edit_offset, JOB(edit_count)) \
    X(watch, JOB(is_batch) * NET(junction_slots)) X(pressure_limit_ft, JOB(is_batch) * NET(junction_slots)) \
    X(pick_scale, JOB(pick_count)) CG_DERIVATIVE_REAL_INPUTS(X) \
    X(observed_value, JOB(observation_count)) X(observed_weight, JOB(observation_count))

#define CG_INT_INPUTS(X) \
    X(has_started, JOB(kept_count)) \
    X(was_closed_in_base, JOB(is_batch) * (JOB(duration_s) == 0) * NET(link_count)) \
    X(edit_first, JOB(listed_count) + 1) X(edit_kind, JOB(edit_count)) X(edit_index, JOB(edit_count)) \
    X(edit_operation, JOB(edit_count)) X(edit_column, JOB(edit_count)) \
    X(edit_time_s, JOB(edit_count)) X(edit_time_column, JOB(edit_count)) \
    X(pick_field, JOB(pick_count)) X(pick_index, JOB(pick_count)) CG_DERIVATIVE_INT_INPUTS(X) \
    X(mark_after_s, JOB(mark_count)) X(mark_row, JOB(mark_count)) X(observed_first, JOB(mark_count) + 1) \
    X(observed_field, JOB(observation_count)) X(observed_index, JOB(observation_count))

// A lane's state is one block: first the scenario, from CG_CARRIED_STATE to CG_SETTINGS, and then what the lane makes of
// it. A preset is the block up to CG_TALLIED_STATE as every scenario starts with it.
//
// What one instant hands to the next, in two lists. A run that starts from these goes on as if it had never stopped.
// Junctions' heads come first, since a job without outflows need not start with any.
#define CG_CARRIED_STATE(X) \
    X(head_ft, NET(node_count) + NET(regulator_count)) X(flow_cfs, NET(link_count)) \
    X(setting, NET(device_count)) X(opening, NET(device_count)) X(cut_count, 1) \
    X(volume_ft3, NET(tank_count)) X(inflow_cfs, NET(tank_count)) \
    X(outflow_cfs, JOB(outflow_kinds) * NET(junction_slots)) X(latest_setting, JOB(is_corrected) * NET(device_count))

// Sparse arrays are long, and a scenario changes few of their values. The engine can write them only through CHANGE,
// which flags the place, and a lane's next scenario restores the flagged places alone.
#define CG_SPARSE_CARRIED_STATE(X) \
    X(link_code, NET(link_count)) X(is_cut, NET(junction_slots)) X(last_order, JOB(tracks_orders) * NET(link_count))

// What a scenario may edit, in two lists. A long array exists only when some scenario of the job edits it.
#define CG_SPARSE_SETTINGS(X) \
    X(outflow_size, (JOB(outflow_kinds) > 1 ? JOB(outflow_kinds) : 0) * NET(junction_slots)) \
    CG_LINK_VALUES(CG_LINK_ARRAY, X) CG_NODE_VALUES(CG_NODE_ARRAY, X) \
    X(resistance, JOB(varies_resistance) * NET(link_count)) X(minor, JOB(varies_minor) * NET(link_count)) \
    X(base_demand_cfs, JOB(varies_demands) * NET(category_count)) \
    X(category_pattern, JOB(varies_demand_patterns) * NET(category_count)) \
    X(link_watch, JOB(watches_links) * NET(link_count))

#define CG_SETTINGS(X) \
    X(parameter, CG_PARAMETERS) \
    X(speed_pattern, NET(pump_count)) X(head_pattern, NET(tank_count)) X(base_head_ft, NET(tank_count)) \
    CG_TANK_SHAPE(X) CG_PUMP_SHAPE(X) CG_CONTROL_SHAPE(X) X(device_curve, JOB(varies_curves) * NET(device_count)) \
    X(curve_at, JOB(varies_curves) * NET(curve_count)) X(curve_length, JOB(varies_curves) * NET(curve_count)) \
    X(series_at, JOB(pattern_slots)) X(series_length, JOB(pattern_slots))

#define CG_SCENARIO_STATE(X) CG_CARRIED_STATE(X) CG_SPARSE_CARRIED_STATE(X) CG_SPARSE_SETTINGS(X) CG_SETTINGS(X)

// What one advance of a scenario adds up.
#define CG_TALLIED_STATE(X) \
    X(tally, CG_TALLIES) X(has_failed, JOB(is_batch) * (JOB(duration_s) > 0) * NET(junction_slots))

// What a single run shows of each instant, beside the arrays above.
#define CG_SHOWN_STATE(X) \
    X(demand_cfs, NET(junction_slots)) \
    X(pump_kw, NET(pump_count)) X(pump_efficiency, NET(pump_count)) X(pump_price, NET(pump_count)) \
    X(cause, !JOB(is_batch) * NET(link_count)) X(cause_instant, !JOB(is_batch) * NET(link_count)) \
    X(flips, !JOB(is_batch) * NET(link_count)) \
    X(quirks, !JOB(is_batch) * (NET(link_count) + NET(tank_count))) X(quirk_time_s, !JOB(is_batch) * CG_HYDRAULIC_QUIRKS)

#define CG_WORK_STATE(X) \
    X(conductance, NET(link_count) + 2 * NET(regulator_count) + 1 + NET(entry_count)) \
    X(intercept_cfs, NET(link_count) + 2 * NET(regulator_count)) \
    X(ground, NET(node_count) + NET(regulator_count)) X(inverse, NET(junction_count) + 1) \
    X(factor, JOB(pattern_slots)) X(category_factor, JOB(varies_demand_patterns) * NET(category_count)) \
    X(outer, NET(core_count)) X(shares, CG_SHARE_SIZE * JOB(share_count)) \
    X(solution, JOB(solves_again) * (NET(node_count) + NET(regulator_count))) \
    X(rule_holds, NET(rule_count)) X(system_demand_cfs, 1) X(is_changed, CG_BLOCKS_OF_SPARSE) \
    CG_DERIVATIVE_STATE(X)

#define CG_STATE(X) CG_SCENARIO_STATE(X) CG_TALLIED_STATE(X) CG_SHOWN_STATE(X) CG_WORK_STATE(X)
// clang-format on

// In `conductance`, the links are followed by the constant 1 and then by the entries of the factor.
#define CG_ONE_SLOT (NET(link_count) + 2 * NET(regulator_count))
#define CG_FIRST_ENTRY_SLOT (CG_ONE_SLOT + 1)
#define CG_ENTRY(e) LOAD(conductance, CG_FIRST_ENTRY_SLOT + (e)) // one that has a slot of its own

// `is_changed` has a flag for each block of the sparse arrays: 1 if this scenario has changed it, or else -1 if the
// lane's last one did.
#define CG_SPARSE_BLOCK 16
#define CG_BLOCKS_OF_SPARSE ((JOB(sparse_end) - JOB(sparse_at) + CG_SPARSE_BLOCK - 1) / CG_SPARSE_BLOCK)
#define CHANGE(name, i, value) cg_change_sparse(s, PLACE_OF(name) + (i), value)
#define BLOCK(i) STATE(head_ft, i) // the state as one array

// Between advances a simulation may keep a row for each scenario: these counters, and then its CG_SCENARIO_STATE.
// A row means nothing until the scenario has_started.
#define CG_KEPT_HAS_STOPPED 0 // at an instant that failed
#define CG_KEPT_TIME_S 1
#define CG_KEPT_EDITS_FROM_S 2
#define CG_KEPT_DEPARTURES 3
#define CG_KEPT_COUNTERS 4

// As an edit's time: when the advance that brings it begins, whatever the scenario's clock then says.
#define CG_AT_ADVANCE (-2)

// A link's code is 2 * state, plus these.
#define CG_HELD 1  // controls and rules leave it alone
#define CG_DEAD 32 // it touches a junction that is cut off
// The state of a PSV or FCV that gave up its setting for this instant, to feed a fixed demand.
#define CG_YIELDED 8
// The state of a corrected run's PBV that takes its loss from water flowing backwards.
#define CG_BACKWARDS 9

// Values of `last_order`: what a link was last told to do, where that matters later.
#define CG_ORDER_NONE 0
#define CG_ORDER_BY_SCENARIO 1
#define CG_ORDER_BY_LOGIC 2      // by a control or a rule
#define CG_ORDER_STARTED 3       // likewise, but a pump that was told OPEN and given no speed
#define CG_ORDER_CLOSE_DROPPED 4 // EPANET ignores it if the hydraulics have closed the link already
#define CG_ORDER_OPEN_DROPPED 5  // EPANET ignores it in a rule, if the valve is not closed
#define CG_ORDER_UNDONE 6        // by a speed pattern, at this instant

// Pressure-dependent outflows. A job has the first outflow_kinds of them.
#define CG_CONSUMERS 0
#define CG_EMITTER 1
#define CG_FIXED_LEAK 2
#define CG_GROWING_LEAK 3

// What each team of a split trial (split.h) leaves in `shares`.
#define CG_SHARE_FLOW 0
#define CG_SHARE_CHANGE 1
#define CG_SHARE_LARGEST_CHANGE 2
#define CG_SHARE_IS_WEAK 3
#define CG_SHARE_SIZE 4

// Indices in `parameter`.
#define CG_DEMAND_MULTIPLIER 0
#define CG_PRESSURE_DRIVEN 1
#define CG_MIN_PRESSURE_FT 2
#define CG_REQUIRED_PRESSURE_FT 3
#define CG_PRESSURE_EXPONENT 4
#define CG_HAS_OPENINGS 5 // emitters or leaks
#define CG_FOCUS_NODE 6   // the junction whose pressure is tallied by itself
#define CG_CORRECTED 7    // 1 gives the right answer where EPANET has a quirk
#define CG_ACCURACY 8
#define CG_EMITTER_BACKFLOW 9
#define CG_ENERGY_PRICE 10 // of the pumps that have none of their own
#define CG_PARAMETERS 11

// Indices in `tally`. Pressures are taken at report times, volumes and energy over every step.
#define CG_TALLY_VERDICT 0
#define CG_TALLY_TRIALS 1
#define CG_TALLY_INSTANTS 2
#define CG_TALLY_TIME_S 3 // of the last instant solved
#define CG_TALLY_DEPARTURES 4
#define CG_TALLY_MIN_PRESSURE_FT 5
#define CG_TALLY_MIN_PRESSURE_NODE 6
#define CG_TALLY_MIN_PRESSURE_TIME_S 7
#define CG_TALLY_FAILING 8
#define CG_TALLY_CUT_OFF 9
#define CG_TALLY_FOCUS_PRESSURE_FT 10
#define CG_TALLY_MAX_VELOCITY 11
#define CG_TALLY_MAX_VELOCITY_LINK 12
#define CG_TALLY_MISFIT 13
#define CG_TALLY_PEAK_KW 14
#define CG_TALLY_RATES 15  // demand not met (cfs), power (kW) and cost per hour, at the latest instant
#define CG_TALLY_TOTALS 18 // their integrals over seconds
#define CG_TALLY_QUIRKS 21
#define CG_TALLY_FAILED_INSTANTS 22
#define CG_TALLY_HAS_STOPPED 23 // at an instant that failed
#define CG_TALLIES 24
#define CG_RATE_UNMET 0
#define CG_RATE_POWER 1
#define CG_RATE_COST 2
#define CG_RATES 3

#define CG_VERDICT_SOLVED 0
#define CG_VERDICT_CUT_OFF 1
#define CG_VERDICT_NOT_CONVERGED 2

// Which junctions the pressure tallies cover.
#define CG_WATCH_NEVER 0
#define CG_WATCH_WITH_DEMAND 1
#define CG_WATCH_ALWAYS 2

// Where a lane is with its scenario.
#define CG_PHASE_PARKED (-3)  // while it is differentiated (derivatives/derivatives.h)
#define CG_PHASE_ENDED (-2)   // and about to be parked
#define CG_PHASE_WAITING (-1) // for the host to make an instant's first trial
#define CG_PHASE_IDLE 0
#define CG_PHASE_LOAD 1
#define CG_PHASE_START 2
#define CG_PHASE_TRIAL 3
#define CG_PHASE_SOLVED 4
#define CG_PHASE_REPORTED 5
#define CG_PHASE_ADVANCE 6

// The stages of a round.
#define CG_STAGE_ADVANCE 0
#define CG_STAGE_LINEARISE 1
#define CG_STAGE_SOLVE 2
#define CG_STAGE_UPDATE 3
#define CG_STAGE_JUDGE 4
#define CG_STAGE_CONCLUDE 5
#define CG_STAGES 6

// What `branch_pipes` has for each pipe of a branch: its nodes in the branch's order, and the stems on the far one.
#define CG_BRANCH_NEAR 0
#define CG_BRANCH_FAR 1
#define CG_BRANCH_FIRST_STEM 2
#define CG_BRANCH_END_STEM 3
#define CG_BRANCH_INTS 4

// Bits of a lane's flags.
#define CG_IS_WARM 1           // it started from the base solution
#define CG_IS_DAMPED 2         // the next trial takes 0.6 of its step
#define CG_NEEDS_DEMANDS 4     // patterns or edits have changed them
#define CG_SWITCHED 8          // a link may have opened or closed since the last search for cut-off parts
#define CG_SWITCHED_BY_HAND 16 // likewise, by a control, rule or edit
#define CG_HAS_ISLANDS 32      // the last search found junctions without a source
#define CG_TRUSTS_CLOSURES 64  // links that the hydraulics closed count as closed in that search
#define CG_CONVERGED 128
#define CG_UNBALANCED 256
#define CG_UNSETTLED 512     // the latest trial missed a limit other than ACCURACY
#define CG_WEAK 1024         // it met a pivot that may mean a part is cut off
#define CG_STAYS_CUT 2048    // parts were cut off once the statuses had settled, so the links around them stay closed
#define CG_IS_CAUTIOUS 4096  // the instant is in its second attempt
#define CG_HAS_RULED 8192    // the rules have been judged at time 0
#define CG_IS_ADRIFT 16384   // a warm start has left an idle part with a head that depends on the way there
#define CG_HAS_STARVED 32768 // in this instant's trials a demand has hung on closed links that then opened
#define CG_IS_RESUMED 65536  // it goes on from a saved or a kept state

#define CG_IS_RUN_AGAIN 1048576 // for instants that its tape no longer holds
#define CG_WAS_RECUT 131072     // by the latest search
#define CG_HAS_DEMANDS 262144   // the lane's last scenario left them right, but where either of the two adds demand
#define CG_ON_SKELETON 524288   // this trial takes out the branches

#define CG_NEVER_S 2147483647

#endif
