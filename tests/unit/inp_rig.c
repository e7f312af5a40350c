#include "tests/unit/inp_rig.h"

#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

static void destroy_model(void *model)
{
    cg_model_destroy(model);
}

const cg_model *inp_read_bytes(const void *bytes, size_t size_bytes)
{
    // An exact copy, so that a sanitizer sees any read past the end, or any pointer kept into the input.
    void *copy = memcpy(malloc(size_bytes), bytes, size_bytes);
    cg_model *model = NULL;
    cg_inp_errors errors;
    cg_error err = {0};
    const cg_status status = cg_inp_read(copy, size_bytes, &(cg_task){0}, &model, &errors, &err);
    free(copy);
    cr_assert_eq(status, CG_OK, "line %d: %s", err.line, err.message);
    return test_defer(destroy_model, model);
}

const cg_model *inp_read(const char *text)
{
    return inp_read_bytes(text, strlen(text));
}

const cg_inp_errors *inp_refused(const char *text)
{
    cg_inp_errors *errors = test_defer(free, malloc(sizeof *errors));
    cg_model *model = NULL;
    cg_error err;
    cr_assert_eq(cg_inp_read(text, strlen(text), &(cg_task){0}, &model, errors, &err), CG_ERR_INPUT, "accepted:\n%s",
                 text);
    cr_assert_null(model);
    cr_assert_str_eq(err.message, errors->list[0].message);
    return errors;
}

const char *inp_generate(const cg_generate_options *options)
{
    char *text = NULL;
    size_t size_bytes = 0;
    cg_error err = {0};
    cr_assert_eq(cg_generate_inp(options, &text, &size_bytes, &err), CG_OK, "%s", err.message);
    return test_defer(free, text);
}

cg_generate_options inp_full_town(int junction_count, uint64_t seed)
{
    cg_generate_options options = cg_generate_defaults(junction_count, seed);
    options.tanks = options.pumps = options.valves = options.patterns = options.controls = true;
    options.duration_h = 12;
    return options;
}

static int find(const cg_model *model, cg_name_space space, const char *id)
{
    const int index = cg_model_find(model, space, id);
    if (index == CG_NONE)
        cr_assert_fail("the model has no '%s'", id);
    return index;
}

const cg_link *inp_link(const cg_model *model, const char *id)
{
    return &model->links[find(model, CG_LINKS, id)];
}

const cg_node *inp_node(const cg_model *model, const char *id)
{
    return &model->nodes[find(model, CG_NODES, id)];
}

bool inp_has_notice(const cg_model *model, const char *code, const char *words)
{
    for (int i = 0; i < model->notice_count; i++)
        if (strcmp(model->notices[i].code, code) == 0 && strstr(model->notices[i].message, words))
            return true;
    return false;
}

unsigned inp_random(uint64_t *state, unsigned bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((*state >> 32) * bound >> 32);
}
