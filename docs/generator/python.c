// What the Python package needs of the table of scenario properties.
#include "docs/generator/generator.h"
#include "water/model/field_kinds.h"
#include "water/scenario/properties.h"

void cg_print_scenario_quantities(FILE *file)
{
    fputs("\"\"\"What each field of a scenario or a result measures. Written by `make reference`.\"\"\"\n\n"
          "SCENARIO_QUANTITIES: dict[str, str] = {\n",
          file);
    for (const cg_property_row *row = cg_properties; row < cg_properties + CG_PROPERTY_COUNT; row++)
        if (row->quantity != CG_QUANTITY_NUMBER)
            fprintf(file, "    \"%s\": \"%s\",\n", row->name, cg_quantity_names[row->quantity]);
    fputs("}\n\n# Each result field's unit, or the member of `units` that names it.\nFIELD_UNITS: dict[str, str] = {\n",
          file);
    for (cg_field field = 0; field < CG_FIELD_COUNT; field++) {
        const char *unit = cg_field_unit_member(field) ? cg_field_unit_member(field) : cg_field_fixed_unit(field);
        if (unit && !cg_field_kinds[field].needs_quality)
            fprintf(file, "    \"%s\": \"%s\",\n", cg_field_kinds[field].name, unit);
    }
    fputs("}\n", file);
}
