#include "water/scenario/edit_kinds.h"

#define NUMBER(type, member) .is_number = true, .offset_bytes = offsetof(type, member)

const cg_edit_kind cg_edit_kinds[CG_EDIT_KINDS] = {
    [CG_EDIT_PARAMETER] = {.target = CG_EDITS_PARAMETERS},
    [CG_EDIT_PATTERN] = {.target = CG_EDITS_PATTERNS},
    [CG_EDIT_DEMAND_PATTERN] = {CG_EDITS_DEMANDS, .gives_pattern = true},
    [CG_EDIT_EXTRA_DEMAND] = {CG_EDITS_NODES, NUMBER(cg_node, added_demand_cfs)},
    [CG_EDIT_EMITTER] = {CG_EDITS_NODES, NUMBER(cg_node, emitter_coefficient), .outflow_kinds = CG_EMITTER + 1},
    [CG_EDIT_FIXED_LEAK] = {CG_EDITS_NODES, .outflow_kinds = CG_GROWING_LEAK + 1},
    [CG_EDIT_GROWING_LEAK] = {CG_EDITS_NODES, .outflow_kinds = CG_GROWING_LEAK + 1},
    [CG_EDIT_HEAD] = {.target = CG_EDITS_NODES},
    [CG_EDIT_HEAD_PATTERN] = {CG_EDITS_NODES, .gives_pattern = true},
    [CG_EDIT_STATUS] = {.target = CG_EDITS_LINKS},
    [CG_EDIT_SETTING] = {.target = CG_EDITS_LINKS},
    [CG_EDIT_HOLD] = {.target = CG_EDITS_LINKS},
    [CG_EDIT_SPEED_PATTERN] = {CG_EDITS_LINKS, .gives_pattern = true},
    [CG_EDIT_BASE_DEMAND] = {CG_EDITS_DEMANDS, NUMBER(cg_demand, base_cfs)},
    [CG_EDIT_ROUGHNESS] = {CG_EDITS_LINKS, NUMBER(cg_link, roughness)},
    [CG_EDIT_DIAMETER] = {CG_EDITS_LINKS, NUMBER(cg_link, diameter_ft)},
};

double *cg_edit_number(const cg_model *model, int kind, int index)
{
    const cg_edit_kind *row = &cg_edit_kinds[kind];
    char *element = row->target == CG_EDITS_LINKS   ? (char *)&model->links[index]
                    : row->target == CG_EDITS_NODES ? (char *)&model->nodes[index]
                                                    : (char *)&model->demands[index];
    return (double *)(element + row->offset_bytes);
}
