// The kinds of edit, for C and GLSL alike. A kind's number is any that is free; daemon/water/scenario/scenario.h says
// what each takes.
#ifndef CG_WATER_EDIT_LIST_H
#define CG_WATER_EDIT_LIST_H

// Those with code of their own, in round/edits.h.
#define CG_EDIT_PARAMETER 0
#define CG_EDIT_PATTERN 1
#define CG_EDIT_BASE_DEMAND 2
#define CG_EDIT_DEMAND_PATTERN 3
#define CG_EDIT_EMITTER 4
#define CG_EDIT_FIXED_LEAK 5
#define CG_EDIT_GROWING_LEAK 6
#define CG_EDIT_HEAD 7
#define CG_EDIT_HEAD_PATTERN 8
#define CG_EDIT_STATUS 9
#define CG_EDIT_SETTING 10
#define CG_EDIT_HOLD 11
#define CG_EDIT_SPEED_PATTERN 12
#define CG_EDIT_WATCH 13

// Those of water quality, which the hydraulics pass over.
#define CG_EDIT_QUALITY_TYPE 48
#define CG_EDIT_TRACE_NODE 49
#define CG_EDIT_GLOBAL_BULK 50
#define CG_EDIT_GLOBAL_WALL 51
#define CG_EDIT_INITIAL_QUALITY 52
#define CG_EDIT_SOURCE_TYPE 53
#define CG_EDIT_SOURCE_STRENGTH 54
#define CG_EDIT_SOURCE_PATTERN 55
#define CG_EDIT_PIPE_BULK 56
#define CG_EDIT_PIPE_WALL 57
#define CG_EDITS_QUALITY(kind) ((kind) >= CG_EDIT_QUALITY_TYPE && (kind) <= CG_EDIT_PIPE_WALL)

// Plain values: the numbers of a cg_link or a cg_node that the engine takes as they are. ROW(X, number, KIND, name)
// gives the network a table `name`, a job the flag varies_name, a scenario its own array where that flag is set, and
// the edit CG_EDIT_KIND. The engine reads them through VARIED. X is handed on, for lists that are made from these.
// clang-format off
#define CG_LINK_VALUES(ROW, X) \
    ROW(X, 14, LENGTH, length_ft) \
    ROW(X, 15, DIAMETER, diameter_ft) \
    ROW(X, 16, ROUGHNESS, roughness) \
    ROW(X, 17, MINOR_LOSS, minor_loss)

#define CG_NODE_VALUES(ROW, X) \
    ROW(X, 18, EXTRA_DEMAND, added_demand_cfs) \
    ROW(X, 19, ELEVATION, elevation_ft) \
    ROW(X, 20, REQUIRED_PRESSURE, required_pressure_ft) \
    ROW(X, 21, MIN_PRESSURE, min_pressure_ft) \
    ROW(X, 22, LEAK_OPENING, leak_opening_ft2)

#define CG_PLAIN_VALUES(ROW, X) CG_LINK_VALUES(ROW, X) CG_NODE_VALUES(ROW, X)

#ifdef GL_core_profile
#define CG_VALUE_EDIT(X, number, code, name) const int CG_EDIT_##code = number;
#else
#define CG_VALUE_EDIT(X, number, code, name) enum { CG_EDIT_##code = (number) };
#endif
CG_PLAIN_VALUES(CG_VALUE_EDIT, _)

// Their parts of the lists in layout.h.
#define CG_VALUE_FLAG(X, number, code, name) X(varies_##name)
#define CG_LINK_TABLE(X, number, code, name) X(name, NET(link_count))
#define CG_NODE_TABLE(X, number, code, name) X(name, NET(node_count))
#define CG_LINK_ARRAY(X, number, code, name) X(name, JOB(varies_##name) * NET(link_count))
#define CG_NODE_ARRAY(X, number, code, name) X(name, JOB(varies_##name) * NET(node_count))

// Shapes: short tables of which a scenario has its own copy, where the job's flag is set.
#define CG_TANKS_VARIED (JOB(varies_tanks) * NET(tank_count))
#define CG_TANK_SHAPE(X) \
    X(tank_area_ft2, CG_TANKS_VARIED) X(tank_min_head_ft, CG_TANKS_VARIED) X(tank_max_head_ft, CG_TANKS_VARIED) \
    X(tank_min_ft3, CG_TANKS_VARIED) X(tank_max_ft3, CG_TANKS_VARIED)
#define CG_PUMPS_VARIED (JOB(varies_curves) * NET(pump_count))
#define CG_PUMP_SHAPE(X) \
    X(pump_law, CG_PUMPS_VARIED) X(pump_shutoff_ft, CG_PUMPS_VARIED) X(pump_resistance, CG_PUMPS_VARIED) \
    X(pump_exponent, CG_PUMPS_VARIED) X(pump_zero_flow_ft, CG_PUMPS_VARIED) X(pump_design_cfs, CG_PUMPS_VARIED)
#define CG_CONTROLS_VARIED (JOB(varies_controls) * NET(control_count))
#define CG_CONTROL_SHAPE(X) \
    X(control_head_ft, CG_CONTROLS_VARIED) X(control_time_s, CG_CONTROLS_VARIED) X(control_enabled, CG_CONTROLS_VARIED)
// clang-format on

// Those that change shapes.
#define CG_EDIT_TANK_AREA 30
#define CG_EDIT_MIN_LEVEL 31
#define CG_EDIT_MAX_LEVEL 32
#define CG_EDITS_TANK_SIZE(kind) ((kind) >= CG_EDIT_TANK_AREA && (kind) <= CG_EDIT_MAX_LEVEL)
#define CG_EDIT_CURVE 33
#define CG_EDIT_LINK_CURVE 34
#define CG_EDIT_CONTROL_HEAD 35
#define CG_EDIT_CONTROL_TIME 36
#define CG_EDIT_CONTROL_ENABLED 37
#define CG_EDITS_SHAPE(kind) ((kind) >= CG_EDIT_TANK_AREA && (kind) <= CG_EDIT_CONTROL_ENABLED)
#define CG_CONTROL_WITHDRAWN (-1) // as its operand: disabled by a scenario, as if it were not in the file

// A pipe's leak as a file gives it. The engine passes over these, and takes the sums at junctions instead.
#define CG_EDIT_LEAK_AREA 40
#define CG_EDIT_LEAK_EXPANSION 41

#define CG_MAX_EDIT_KINDS 64

// How an edit's operand acts.
#define CG_SET 0
#define CG_SCALE 1
#define CG_ADD 2
#define CG_SET_LEVEL 3 // of a tank's CG_EDIT_HEAD: the operand is measured from its elevation

#endif
