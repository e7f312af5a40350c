#include "water/model/field_kinds.h"

#include <string.h>

#define KIND(number, code, name, of, as, when)                                                                         \
    [number] = {                                                                                                       \
        #name,                                                                                                         \
        CG_FIELD_OF_##of,                                                                                              \
        CG_MEASURES_##as,                                                                                              \
        CG_GIVEN_##when,                                                                                               \
        .space = CG_FIELD_OF_##of == CG_FIELD_OF_LINKS || CG_FIELD_OF_##of == CG_FIELD_OF_PUMPS ? CG_LINKS : CG_NODES, \
        .is_code = CG_MEASURES_##as == CG_MEASURES_CODE,                                                               \
        .needs_quality = CG_MEASURES_##as == CG_MEASURES_QUALITY || CG_MEASURES_##as == CG_MEASURES_QUALITY_RATE},
// NOLINTNEXTLINE(misc-redundant-expression): a row may compare a constant with itself
const cg_field_kind cg_field_kinds[CG_FIELD_COUNT] = {CG_FIELD_LIST(KIND)};

int cg_field_find(cg_name_space space, const char *name)
{
    for (int field = 0; field < CG_FIELD_COUNT; field++)
        if (cg_field_kinds[field].space == space && strcmp(cg_field_kinds[field].name, name) == 0)
            return field;
    return CG_NONE;
}

const char *cg_field_elements_name(cg_field field)
{
    static const char *const names[] = {[CG_FIELD_OF_NODES] = "nodes",
                                        [CG_FIELD_OF_JUNCTIONS] = "junctions",
                                        [CG_FIELD_OF_TANKS] = "tanks",
                                        [CG_FIELD_OF_LINKS] = "links",
                                        [CG_FIELD_OF_PUMPS] = "pumps"};
    return names[cg_field_kinds[field].elements];
}

const char *cg_field_unit_member(cg_field field)
{
    static const char *const members[] = {[CG_MEASURES_LENGTH] = "head",
                                          [CG_MEASURES_PRESSURE] = "pressure",
                                          [CG_MEASURES_FLOW] = "flow",
                                          [CG_MEASURES_VELOCITY] = "velocity",
                                          [CG_MEASURES_QUALITY] = "quality"};
    const cg_field_quantity quantity = cg_field_kinds[field].quantity;
    return quantity < sizeof members / sizeof *members ? members[quantity] : NULL;
}

const char *cg_field_fixed_unit(cg_field field)
{
    const cg_field_quantity quantity = cg_field_kinds[field].quantity;
    return quantity == CG_MEASURES_POWER ? "kW" : quantity == CG_MEASURES_PERCENT ? "%" : NULL;
}
