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
    ROW(X, 18, EXTRA_DEMAND, added_demand_cfs)

#define CG_PLAIN_VALUES(ROW, X) CG_LINK_VALUES(ROW, X) CG_NODE_VALUES(ROW, X)

// Their parts of the lists in layout.h.
#define CG_VALUE_FLAG(X, number, code, name) X(varies_##name)
#define CG_LINK_TABLE(X, number, code, name) X(name, NET(link_count))
#define CG_NODE_TABLE(X, number, code, name) X(name, NET(node_count))
#define CG_LINK_ARRAY(X, number, code, name) X(name, JOB(varies_##name) * NET(link_count))
#define CG_NODE_ARRAY(X, number, code, name) X(name, JOB(varies_##name) * NET(node_count))
// clang-format on

// A pipe's leak as a file gives it. The engine passes over these, and takes the sums at junctions instead.
#define CG_EDIT_LEAK_AREA 40
#define CG_EDIT_LEAK_EXPANSION 41

#define CG_MAX_EDIT_KINDS 64

// How an edit's operand acts.
#define CG_SET 0
#define CG_SCALE 1
#define CG_ADD 2

#endif
