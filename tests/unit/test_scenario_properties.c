// The table of scenario properties, what is made from it, and scenarios that are built without JSON.
#include "tests/support/support.h"
#include "water/document/inp.h"
#include "water/scenario/builder.h"
#include "water/scenario/edit_kinds.h"
#include "water/scenario/edited_model.h"

#include <stdlib.h>

Test(scenario_properties, each_row_has_its_own_name_and_a_plain_one_an_edit_that_suits_it)
{
    for (cg_property p = 0; p < CG_PROPERTY_COUNT; p++) {
        const cg_property_row *row = &cg_properties[p];
        cg_property_form form;
        // No bare column names a field of a control, so those alone may share a name with another.
        const unsigned rivals = row->elements == CG_OF_CONTROL ? CG_OF_CONTROL : ~(unsigned)CG_OF_CONTROL;
        cr_assert(cg_property_find(row->name, cg_properties_of(rivals), &form));
        cr_expect(form.property == p && !form.scales, "%s", row->name);
        if (!(row->traits & CG_PLAIN))
            continue;
        const cg_edit_kind *kind = &cg_edit_kinds[row->edit];
        const unsigned reached = kind->target == CG_EDITS_LINKS ? CG_OF_PIPE | CG_OF_ANY_VALVE : CG_OF_ANY_NODE;
        cr_expect(kind->is_number && !(row->elements & ~reached), "%s", row->name);
    }
}

Test(scenario_properties, the_manual_lists_each_and_marks_those_that_scale)
{
    const char *start = strstr(test_read(test_source("docs/batches.md"), NULL), "| Of | Field | Meaning |");
    cr_assert_not_null(start);
    const char *table = test_format("%.*s", (int)(strstr(start, "\n\n") - start), start);
    for (const cg_property_row *row = cg_properties; row < cg_properties + CG_PROPERTY_COUNT; row++) {
        if ((row->traits & CG_IS_TIME) || row->elements == CG_OF_CONTROL) // which have a section of their own
            continue;
        cr_expect_not_null(strstr(table, test_format("`%s`", row->name)), "%s is missing", row->name);
        cr_expect_eq(strstr(table, test_format("`%s`*", row->name)) != NULL, row->scale_name != NULL, "%s", row->name);
    }
}

typedef struct blocks {
    void *each[16];
    int count;
} blocks;

static void *allocate(void *owner, size_t count, size_t item_bytes, cg_error *err)
{
    (void)err;
    blocks *all = owner;
    cr_assert_lt(all->count, 16);
    return all->each[all->count++] = malloc(count * item_bytes);
}

Test(scenario_properties, a_builder_makes_scenarios_in_the_memory_of_its_caller)
{
    const char inp[] = "[RESERVOIRS]\nR 50\n[JUNCTIONS]\nJ 0 1\n[PIPES]\nP R J 100 304.8 100\n[OPTIONS]\nUNITS LPS\n";
    cg_model *model = NULL;
    cg_task task = {0};
    cg_error err;
    cr_assert_eq(cg_inp_read(inp, strlen(inp), &task, &model, &(cg_inp_errors){0}, &err), CG_OK, "%s", err.message);
    blocks memory = {0};
    cg_builder builder;
    cr_assert_eq(cg_builder_start(model, (cg_allocator){&memory, allocate}, &task, &builder, &err), CG_OK);
    cr_assert_eq(cg_builder_expect(&builder, 1, &err), CG_OK);
    cg_builder_next(&builder);
    cg_change change;
    cg_change_clear(&change);
    cg_change_put(&change, (cg_property_form){CG_PROPERTY_DIAMETER, false}, 609.6);
    cg_change_put(&change, (cg_property_form){CG_PROPERTY_END, false}, 3600);
    cr_expect_eq(cg_change_element(&builder, &change, CG_NODES, 0, &err), CG_ERR_INPUT);
    cr_expect_str_eq(err.message, "'J' is a junction, which takes no diameter");
    cr_assert_eq(cg_change_element(&builder, &change, CG_LINKS, 0, &err), CG_OK);
    const cg_scenarios scenarios = cg_builder_finish(&builder);

    for (int hour = 0; hour < 2; hour++) {
        cg_edited_model edited;
        cr_assert_eq(cg_edited_model_init(&edited, model, &scenarios, 0, hour * 3600, &task, &err), CG_OK);
        cr_expect_float_eq(edited.model.links[0].diameter_ft, hour == 0 ? 2 : 1, 1e-12);
        cg_edited_model_release(&edited);
    }
    while (memory.count > 0)
        free(memory.each[--memory.count]);
    cg_model_destroy(model);
}
