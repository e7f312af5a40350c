// Every output of a scenario's run is that of the edited file: quality, energy, warnings, events and the inputs shown.
#include "tests/end_to_end/scenario_draws.h"
#include "tests/support/support.h"
#include "water/document/inp.h"

#include <math.h>

static const char wanted[] =
    "\"include\":[\"values\"],\"report\":{\"events\":true,\"fields\":[\"pressure\",\"quality\",\"flow\",\"velocity\","
    "\"setting\",\"status\",\"reaction_rate\"]}";

// The sources follow the town's own patterns, and the wall reaction its roughness.
static const char *town_with(const char *quality)
{
    const char *town = test_read(test_source("docs/examples/town.inp"), NULL), *end = strstr(town, "[END]");
    return test_format("%.*s\n[OPTIONS]\nACCURACY 1e-5\nTOLERANCE 1e-4\n%s\n", (int)(end - town), town, quality);
}

static double largest(const cJSON *json)
{
    double most = cJSON_IsNumber(json) ? fabs(json->valuedouble) : 0;
    for (const cJSON *item = json->child; item; item = item->next)
        most = fmax(most, largest(item));
    return most;
}

// The place where two values first differ, or NULL. Numbers may differ by `share` of the largest under their name.
static const char *difference(const cJSON *a, const cJSON *b, double share, double scale)
{
    if (cJSON_IsNumber(a) && cJSON_IsNumber(b) && fabs(a->valuedouble - b->valuedouble) <= share * scale + 1e-6)
        return NULL;
    if (!a->child || cJSON_GetArraySize(a) != cJSON_GetArraySize(b))
        return cJSON_Compare(a, b, true) ? NULL : test_format(" is %.300s, not %.300s", test_print(a), test_print(b));
    int index = 0;
    for (const cJSON *x = a->child, *y = b->child; x; x = x->next, y = y->next, index++) {
        if (x->string && strcmp(x->string, "line") == 0) // editing the file moves its lines
            continue;
        const char *found = difference(x, y, share, x->string ? largest(y) : scale);
        if (found)
            return x->string ? test_format(".%s%s", x->string, found) : test_format(".%d%s", index, found);
    }
    return NULL;
}

static void expect_same(const cJSON *run, const cJSON *file, const char *path, double share, const char *scenario)
{
    const cJSON *expected = test_item(file, path);
    const char *found = difference(test_item(run, path), expected, share, largest(expected));
    cr_expect_null(found, "%s: %s%s", scenario, path, found);
}

// A file has no way to change something for a while but a pattern or a control, which then shows among its inputs.
static bool is_timed(const char *scenario)
{
    return strstr(scenario, "\"start\"") != NULL;
}

// Those about the scenario itself have no counterpart in a file.
static cJSON *warnings_of_results(const cJSON *run)
{
    cJSON *kept = cJSON_CreateArray();
    for (const cJSON *warning = test_item(run, "warnings")->child; warning; warning = warning->next)
        if (strcmp(test_string(warning, "code"), "no_effect") != 0)
            cJSON_AddItemToArray(kept, cJSON_Duplicate(warning, true));
    return kept;
}

static void compare(const cJSON *run, const cJSON *file, const char *scenario)
{
    // The two runs start their trials alike, but sum demands in another order, and may switch a pump a second apart.
    const double solved = 1e-3, given = 1e-12;
    const char *const results[] = {"status", "nodes", "links", "energy", "flow_balance", "mass_balance"};
    for (size_t i = 0; i < sizeof results / sizeof *results; i++)
        if (test_find(run, results[i]) || test_find(file, results[i]))
            expect_same(run, file, results[i], solved, scenario);
    cJSON *warnings = warnings_of_results(run);
    cr_expect_str_eq(test_print(warnings), test_print(test_item(file, "warnings")), "%s: %s", scenario,
                     test_print(warnings));
    cJSON_Delete(warnings);
    expect_same(run, file, "network.options", given, scenario);
    expect_same(run, file, "network.links", given, scenario);
    if (is_timed(scenario))
        return;
    expect_same(run, file, "network.nodes", given, scenario);
    if (!strstr(scenario, "\"hold\"")) // whose file has fewer controls, so that the rest have other numbers
        expect_same(run, file, "events", solved, scenario);
}

static void check(const char *inp, int seed)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    cg_model *model = NULL;
    cg_inp_errors errors = {0};
    cg_error err;
    cr_assert_eq(cg_inp_read(inp, strlen(inp), &(cg_task){0}, &model, &errors, &err), CG_OK, "%s", err.message);
    for (int kind = 0; kind < test_draw_kind_count; kind++) {
        const test_draw draw = test_draw_scenario(inp, model, kind, seed);
        cr_assert_not_null(draw.scenario, "the town has nothing for kind %d", kind);
        const cJSON *file = test_call(client, "network.solve", "{\"inp\":%s,%s}", test_quote(draw.inp), wanted);
        const char *head = test_format("\"inp\":%s", test_quote(inp));
        compare(test_call(client, "network.solve", "{%s,%s,\"scenario\":%s}", head, wanted, draw.scenario), file,
                draw.scenario);
        const cJSON *batch =
            test_call(client, "network.batch", "{%s,\"report\":{\"fields\":[\"quality\"]},\"scenarios\":[{},%s]}", head,
                      draw.scenario);
        const cJSON *expected = test_item(file, "nodes.quality");
        const char *found = difference(test_item(batch, "nodes.quality.1"), expected, 1e-3, largest(expected));
        cr_expect_null(found, "%s: the batch's quality%s", draw.scenario, found);
    }
    cg_model_destroy(model);
    test_daemon_stop(daemon);
}

Test(scenario_outputs, with_water_age)
{
    check(town_with("QUALITY AGE"), 11);
}

Test(scenario_outputs, with_a_chemical)
{
    check(town_with(
              "QUALITY Chlorine\n[REACTIONS]\nGLOBAL BULK -0.5\nROUGHNESS CORRELATION -40\n[SOURCES]\n"
              "River CONCEN 1 homes\nOutlet FLOWPACED 0.2 shops\nU1 FLOWPACED 0.2 hospital\nU2 FLOWPACED 0.2 school\n"
              "PRV-out FLOWPACED 0.2 dairy\nL1 FLOWPACED 0.2 tariff"),
          12);
}
