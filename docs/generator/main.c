// write_reference SCHEMA_FOLDER PAGE PYTHON_MODULE
#include "docs/generator/generator.h"

#include <limits.h>

extern const cg_method_spec cg_auth_spec; // the server answers it itself, so the method table has no row for it

static bool describe(const cg_method *method, const char *folder, FILE *page)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s.json", folder, method->name);
    FILE *schema = fopen(path, "w");
    if (!schema)
        return false;
    cg_print_schema(schema, method);
    cg_print_page_section(page, method);
    return fclose(schema) == 0;
}

static bool write_module(const char *path)
{
    FILE *module = fopen(path, "w");
    if (!module)
        return false;
    cg_print_scenario_quantities(module);
    return fclose(module) == 0;
}

int main(int argc, char **argv)
{
    FILE *page = argc == 4 ? fopen(argv[2], "w") : NULL;
    bool is_written = page != NULL;
    if (page) {
        cg_print_page_start(page);
        is_written = describe(&(cg_method){.name = "auth", .spec = &cg_auth_spec}, argv[1], page);
        for (const cg_method *method = cg_method_table; method->name && is_written; method++)
            is_written = describe(method, argv[1], page);
        cg_print_page_end(page);
        is_written &= fclose(page) == 0 && write_module(argv[3]);
    }
    if (!is_written)
        perror("write_reference SCHEMA_FOLDER PAGE PYTHON_MODULE");
    return !is_written;
}
