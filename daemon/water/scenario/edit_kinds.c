#include "water/scenario/edit_kinds.h"
#include "water/scenario/properties.h"

#define NUMBER(type, member) .is_number = true, .offset_bytes = offsetof(type, member)
#define LINK_VALUE(X, number, code, name) [number] = {CG_EDITS_LINKS, NUMBER(cg_link, name)},
#define NODE_VALUE(X, number, code, name) [number] = {CG_EDITS_NODES, NUMBER(cg_node, name)},

const cg_edit_kind cg_edit_kinds[CG_MAX_EDIT_KINDS] = {
    [CG_EDIT_PARAMETER] = {.target = CG_EDITS_PARAMETERS},
    [CG_EDIT_PATTERN] = {.target = CG_EDITS_PATTERNS},
    [CG_EDIT_DEMAND_PATTERN] = {CG_EDITS_DEMANDS, .gives_pattern = true},
    [CG_EDIT_BASE_DEMAND] = {.target = CG_EDITS_DEMANDS},
    [CG_EDIT_EMITTER] = {CG_EDITS_NODES, NUMBER(cg_node, emitter_coefficient), .outflow_kinds = CG_EMITTER + 1},
    [CG_EDIT_FIXED_LEAK] = {CG_EDITS_NODES, .outflow_kinds = CG_GROWING_LEAK + 1},
    [CG_EDIT_GROWING_LEAK] = {CG_EDITS_NODES, .outflow_kinds = CG_GROWING_LEAK + 1},
    [CG_EDIT_LEAK_AREA] = {.target = CG_EDITS_LINKS},
    [CG_EDIT_LEAK_EXPANSION] = {.target = CG_EDITS_LINKS},
    [CG_EDIT_HEAD] = {.target = CG_EDITS_NODES},
    [CG_EDIT_HEAD_PATTERN] = {CG_EDITS_NODES, .gives_pattern = true},
    [CG_EDIT_STATUS] = {.target = CG_EDITS_LINKS},
    [CG_EDIT_SETTING] = {.target = CG_EDITS_LINKS},
    [CG_EDIT_HOLD] = {.target = CG_EDITS_LINKS},
    [CG_EDIT_SPEED_PATTERN] = {CG_EDITS_LINKS, .gives_pattern = true},
    [CG_EDIT_TANK_AREA] = {.target = CG_EDITS_NODES},
    [CG_EDIT_MIN_LEVEL] = {.target = CG_EDITS_NODES},
    [CG_EDIT_MAX_LEVEL] = {.target = CG_EDITS_NODES},
    [CG_EDIT_CURVE] = {.target = CG_EDITS_CURVES},
    [CG_EDIT_LINK_CURVE] = {.target = CG_EDITS_LINKS},
    [CG_EDIT_CONTROL_HEAD] = {.target = CG_EDITS_CONTROLS},
    [CG_EDIT_CONTROL_TIME] = {.target = CG_EDITS_CONTROLS},
    [CG_EDIT_CONTROL_ENABLED] = {.target = CG_EDITS_CONTROLS},
    [CG_EDIT_WATCH] = {.target = CG_EDITS_LINKS},
    [CG_EDIT_QUALITY_TYPE] = {.target = CG_EDITS_PARAMETERS},
    [CG_EDIT_TRACE_NODE] = {.target = CG_EDITS_PARAMETERS},
    [CG_EDIT_GLOBAL_BULK] = {.target = CG_EDITS_PARAMETERS},
    [CG_EDIT_GLOBAL_WALL] = {.target = CG_EDITS_PARAMETERS},
    [CG_EDIT_INITIAL_QUALITY] = {.target = CG_EDITS_NODES},
    [CG_EDIT_SOURCE_TYPE] = {.target = CG_EDITS_NODES},
    [CG_EDIT_SOURCE_STRENGTH] = {.target = CG_EDITS_NODES},
    [CG_EDIT_SOURCE_PATTERN] = {CG_EDITS_NODES, .gives_pattern = true},
    [CG_EDIT_PIPE_BULK] = {.target = CG_EDITS_LINKS},
    [CG_EDIT_PIPE_WALL] = {.target = CG_EDITS_LINKS},
    CG_LINK_VALUES(LINK_VALUE, _) CG_NODE_VALUES(NODE_VALUE, _)};

const char *cg_edit_field_name(const cg_edit *edit)
{
    // The kinds that no row of property_list.h names.
    static const char *const names[CG_MAX_EDIT_KINDS] = {[CG_EDIT_PARAMETER] = "the first junction that it names",
                                                         [CG_EDIT_PATTERN] = "the factors of a pattern",
                                                         [CG_EDIT_BASE_DEMAND] = "demand",
                                                         [CG_EDIT_DEMAND_PATTERN] = "pattern",
                                                         [CG_EDIT_FIXED_LEAK] = "leak_area",
                                                         [CG_EDIT_GROWING_LEAK] = "leak_expansion",
                                                         [CG_EDIT_HEAD] = "head or level",
                                                         [CG_EDIT_HEAD_PATTERN] = "pattern",
                                                         [CG_EDIT_STATUS] = "status",
                                                         [CG_EDIT_SETTING] = "setting or speed",
                                                         [CG_EDIT_HOLD] = "hold",
                                                         [CG_EDIT_SPEED_PATTERN] = "schedule",
                                                         [CG_EDIT_WATCH] = "status, setting or speed",
                                                         [CG_EDIT_CURVE] = "curves"};
    for (const cg_property_row *row = cg_properties; row < cg_properties + CG_PROPERTY_COUNT; row++)
        if (row->edit == edit->kind &&
            (edit->kind != CG_EDIT_PARAMETER || (row->elements == CG_OF_NETWORK && row->parameter == edit->index)))
            return row->name;
    return names[edit->kind] ? names[edit->kind] : "another field";
}

double *cg_edit_number(const cg_model *model, int kind, int index)
{
    const cg_edit_kind *row = &cg_edit_kinds[kind];
    char *element = row->target == CG_EDITS_LINKS ? (char *)&model->links[index] : (char *)&model->nodes[index];
    return (double *)(element + row->offset_bytes);
}
