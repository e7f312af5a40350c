// The values that a run can report for its nodes and links, in the file's units.
#pragma once
#include "water/quality/quality.h"

#include <stdint.h>

typedef enum cg_field {
    CG_FIELD_HEAD,
    CG_FIELD_PRESSURE,
    CG_FIELD_DEMAND,
    CG_FIELD_NODE_QUALITY,
    CG_FIELD_FLOW,
    CG_FIELD_STATUS,
    CG_FIELD_VELOCITY,
    CG_FIELD_HEADLOSS,
    CG_FIELD_SETTING,
    CG_FIELD_LINK_QUALITY,
    CG_FIELD_REACTION_RATE,
    CG_FIELD_FRICTION_FACTOR,
    CG_FIELD_STATE,
    CG_FIELD_COUNT
} cg_field;

typedef struct cg_field_kind {
    const char *name;    // unique within its name space
    cg_name_space space; // CG_NODES or CG_LINKS
    bool is_code;        // a byte for each element, where the others have a double
    bool needs_quality;
    bool is_default;
} cg_field_kind;

extern const cg_field_kind cg_fields[CG_FIELD_COUNT];

// The codes of CG_FIELD_STATUS. Those of CG_FIELD_STATE are CG_OPEN and its kin.
enum { CG_STATUS_CLOSED, CG_STATUS_OPEN, CG_STATUS_ACTIVE, CG_STATUS_COUNT };
extern const char *const cg_status_names[CG_STATUS_COUNT];

uint8_t cg_state_status(int state);

// A link's setting in the file's units; 0 for a valve that has none.
double cg_setting_reported(const cg_model *model, int link, double setting);

// Nodes or links, in the order in which they are reported.
typedef struct cg_elements {
    int count;
    int *index; // [count]
} cg_elements;

// Each fills out[elements->count]. `quality` may be NULL unless the field needs it. A value that rests on the head
// of a junction that is cut off is NaN.
void cg_field_values(const cg_model *model, const cg_instant *instant, const cg_quality *quality, cg_field field,
                     const cg_elements *elements, double *out);
void cg_field_codes(const cg_instant *instant, cg_field field, const cg_elements *elements, uint8_t *out);
