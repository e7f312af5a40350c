// Every field that a run can report, listed once for the shaders, the daemon and the clients. To add one, give it a row
// here and a case in values.h.
#ifndef CG_WATER_FIELD_LIST_H
#define CG_WATER_FIELD_LIST_H

// X(number, CODE, name, elements, quantity, given)
//   number    any that is free, counting from 0; GLSL has no enum to hand them out
//   CODE      makes the constant CG_FIELD_CODE
//   elements  those that have the field, as in cg_field_elements; for other nodes or links it is null
//   quantity  as in cg_field_quantity, which gives its unit
//   given     BY_DEFAULT; IN_ALL, when "all" is asked for; or BY_NAME only
// clang-format off
#define CG_FIELD_LIST(X) \
    X(0,  HEAD,            head,            NODES,     LENGTH,        BY_DEFAULT) \
    X(1,  PRESSURE,        pressure,        NODES,     PRESSURE,      BY_DEFAULT) \
    X(2,  DEMAND,          demand,          NODES,     FLOW,          BY_DEFAULT) \
    X(3,  NODE_QUALITY,    quality,         NODES,     QUALITY,       BY_DEFAULT) \
    X(4,  FLOW,            flow,            LINKS,     FLOW,          BY_DEFAULT) \
    X(5,  STATUS,          status,          LINKS,     CODE,          BY_DEFAULT) \
    X(6,  VELOCITY,        velocity,        LINKS,     VELOCITY,      IN_ALL) \
    X(7,  HEADLOSS,        headloss,        LINKS,     HEADLOSS,      IN_ALL) \
    X(8,  SETTING,         setting,         LINKS,     SETTING,       IN_ALL) \
    X(9,  LINK_QUALITY,    quality,         LINKS,     QUALITY,       IN_ALL) \
    X(10, REACTION_RATE,   reaction_rate,   LINKS,     QUALITY_RATE,  IN_ALL) \
    X(11, FRICTION_FACTOR, friction_factor, LINKS,     NUMBER,        IN_ALL) \
    X(12, STATE,           state,           LINKS,     CODE,          IN_ALL) \
    X(13, LEVEL,           level,           TANKS,     LENGTH,        BY_NAME) \
    X(14, PERCENT_FULL,    percent_full,    TANKS,     PERCENT,       BY_NAME) \
    X(15, LEAK_FLOW,       leak_flow,       JUNCTIONS, FLOW,          BY_NAME) \
    X(16, EMITTER_FLOW,    emitter_flow,    JUNCTIONS, FLOW,          BY_NAME) \
    X(17, DEFICIT,         deficit,         JUNCTIONS, FLOW,          BY_NAME) \
    X(18, POWER,           power,           PUMPS,     POWER,         BY_NAME) \
    X(19, EFFICIENCY,      efficiency,      PUMPS,     PERCENT,       BY_NAME)
// clang-format on

#ifdef GL_core_profile
#define CG_FIELD_CONSTANT(number, code, name, elements, quantity, given) const int CG_FIELD_##code = number;
CG_FIELD_LIST(CG_FIELD_CONSTANT)
#else
#define CG_FIELD_CONSTANT(number, code, ...) CG_FIELD_##code = (number),
#define CG_FIELD_ROW(number, code, ...) CG_ROW_OF_##code,
enum { CG_FIELD_LIST(CG_FIELD_ROW) CG_FIELD_ROWS };
typedef enum cg_field { CG_FIELD_LIST(CG_FIELD_CONSTANT) CG_FIELD_COUNT = CG_FIELD_ROWS } cg_field;
#endif

// The values of CG_FIELD_STATUS. Those of CG_FIELD_STATE are CG_OPEN and its kin.
#define CG_STATUS_CLOSED 0
#define CG_STATUS_OPEN 1
#define CG_STATUS_ACTIVE 2

#endif
