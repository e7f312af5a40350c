// What the host needs to know of each kind of edit. The engine applies them in shaders/water/round/edits.h.
#pragma once
#include "water/scenario/scenario.h"

// What an edit's index counts.
typedef enum cg_edit_target {
    CG_EDITS_PARAMETERS,
    CG_EDITS_PATTERNS,
    CG_EDITS_DEMANDS,
    CG_EDITS_NODES,
    CG_EDITS_LINKS,
    CG_EDITS_CURVES,
    CG_EDITS_CONTROLS
} cg_edit_target;

typedef struct cg_edit_kind {
    cg_edit_target target;
    bool gives_pattern; // its operand is a pattern, or CG_NONE
    int outflow_kinds;  // how many a job with such an edit needs
    bool is_number;     // it changes one double of a cg_node or a cg_link, and this is where that lies
    size_t offset_bytes;
} cg_edit_kind;

extern const cg_edit_kind cg_edit_kinds[CG_MAX_EDIT_KINDS];

static inline bool cg_edit_is_link_value(const cg_edit *edit)
{
    return cg_edit_kinds[edit->kind].is_number && cg_edit_kinds[edit->kind].target == CG_EDITS_LINKS;
}

// The field of a scenario that makes such an edit, for messages.
const char *cg_edit_field_name(const cg_edit *edit);

// The number in the model that an edit of this kind changes. The kind has `is_number`.
double *cg_edit_number(const cg_model *model, int kind, int index);
