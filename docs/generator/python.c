// What the Python package needs of the table of scenario properties.
#include "docs/generator/generator.h"
#include "water/scenario/properties.h"

void cg_print_scenario_quantities(FILE *file)
{
    fputs("\"\"\"What each scenario field measures. Generated from daemon/water/scenario/property_list.h.\"\"\"\n\n"
          "SCENARIO_QUANTITIES: dict[str, str] = {\n",
          file);
    for (const cg_property_row *row = cg_properties; row < cg_properties + CG_PROPERTY_COUNT; row++)
        if (row->quantity != CG_QUANTITY_NUMBER)
            fprintf(file, "    \"%s\": \"%s\",\n", row->name, cg_quantity_names[row->quantity]);
    fputs("}\n", file);
}
