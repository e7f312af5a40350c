// A scenario gives the same answer as editing the file. CGD_TEST_NETWORKS names other public networks to try.
#include "tests/end_to_end/scenario_draws.h"
#include "tests/support/support.h"
#include "water/document/inp.h"
#include "water/model/generate.h"
#include "water/model/units.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_KINDS = 32, COLD = -1 }; // as a duration: 0, without a warm start

static const char report[] = "\"quality\":false,\"report\":{\"fields\":[\"head\",\"demand\",\"flow\"]}";

static double largest(const cJSON *row)
{
    double most = 0;
    for (const cJSON *value = row->child; value; value = value->next)
        most = fmax(most, fabs(value->valuedouble));
    return most;
}

// The largest difference as a share of its tolerance: 0.03 ft and 1e-5 of a head, or 0.2% of the largest flow.
static double disagreement(const cg_model *model, const cJSON *single, const char *field, const cJSON *rows)
{
    const bool is_head = strcmp(field, "nodes.head") == 0;
    const cJSON *flows = test_item(single, "links.flow")->child, *expected = test_item(single, field)->child;
    double worst = 0;
    cr_assert_eq(cJSON_GetArraySize(rows), cJSON_GetArraySize(test_item(single, field)));
    for (const cJSON *row = rows->child; row; row = row->next, expected = expected->next, flows = flows->next) {
        const double flow_tolerance = 0.002 * largest(flows) + 4e-5 * model->units.flow_per_cfs;
        for (const cJSON *a = row->child, *b = expected->child; a && b; a = a->next, b = b->next) {
            double tolerance =
                is_head ? 0.03 * model->units.length_per_ft + 1e-5 * fabs(b->valuedouble) : flow_tolerance;
            bool both_null_or_neither = cJSON_IsNull(a) == cJSON_IsNull(b);
            worst = fmax(worst, both_null_or_neither ? fabs(a->valuedouble - b->valuedouble) / tolerance : INFINITY);
        }
    }
    return worst;
}

static void compare(const char *name, const cg_model *model, const cJSON *single, const cJSON *batch, int row,
                    const char *scenario)
{
    const char *verdict = test_string(batch, test_format("scenarios.verdict.%d", row));
    const bool converged = strcmp(test_string(single, "status"), "solved") == 0;
    cr_expect_eq(strcmp(verdict, "not_converged") != 0, converged, "%s %s: %s", name, scenario, verdict);
    const char *fields[] = {"nodes.head", "nodes.demand", "links.flow"};
    for (int f = 0; f < 3 && converged && strcmp(verdict, "not_converged") != 0; f++) {
        double worst = disagreement(model, single, fields[f], test_item(batch, test_format("%s.%d", fields[f], row)));
        cr_expect_leq(worst, 1, "%s %s: %s is out by %g tolerances", name, scenario, fields[f], worst);
    }
}

// Returns how many kinds of scenario the network allowed.
static int check(test_client *client, const char *name, const char *inp, const char *backend, int duration_s, int seed)
{
    const bool is_cold = duration_s == COLD;
    duration_s = is_cold ? 0 : duration_s;
    cg_model *model = NULL;
    cg_inp_errors errors = {0};
    cg_error err;
    cr_assert_eq(cg_inp_read(inp, strlen(inp), &(cg_task){0}, &model, &errors, &err), CG_OK, "%s", err.message);
    test_draw draws[MAX_KINDS];
    const char *list = "";
    int count = 0;
    for (int kind = 0; kind < test_draw_kind_count; kind++) {
        draws[count] = test_draw_scenario(inp, model, kind, seed);
        if (draws[count].scenario) {
            list = test_format("%s%s%s", list, count ? "," : "", draws[count].scenario);
            count++;
        }
    }
    const cJSON *batch = test_call(client, "network.batch",
                                   "{\"inp\":%s,\"duration\":%d,\"backend\":\"%s\",%s,\"cold\":%s,\"scenarios\":[%s]}",
                                   test_quote(inp), duration_s, backend, report, is_cold ? "true" : "false", list);
    cr_expect_str_eq(test_string(batch, "backend"), backend);
    for (int i = 0; i < count; i++) {
        const cJSON *single = test_call(client, "network.solve", "{\"inp\":%s,\"duration\":%d,%s}",
                                        test_quote(draws[i].inp), duration_s, report);
        compare(test_format("%s (%s, %d s)", name, backend, duration_s), model, single, batch, i, draws[i].scenario);
    }
    cg_model_destroy(model);
    return count;
}

static const char *generated(int junction_count, int seed, int flow_code, int headloss)
{
    cg_generate_options options = {junction_count, seed, flow_code, headloss, 24, true, true, true, true, true};
    char *text = NULL;
    size_t size_bytes = 0;
    cg_error err;
    cr_assert_eq(cg_generate_inp(&options, &text, &size_bytes, &err), CG_OK);
    const char *kept = test_format("%s", text);
    free(text);
    return kept;
}

static const char *town(void)
{
    return test_read(test_source("docs/examples/town.inp"), NULL);
}

Test(batch_edits, every_kind_matches_the_edited_file)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    cr_expect_eq(check(client, "town", town(), "cpu", 12 * 3600, 1), test_draw_kind_count);
    check(client, "town", town(), "cpu", 0, 2);
    check(client, "GPM", generated(120, 3, CG_GPM, CG_DARCY_WEISBACH), "cpu", 4 * 3600, 3);
    check(client, "CMH", generated(120, 4, CG_CMH, CG_CHEZY_MANNING), "cpu", 0, 4);
    test_daemon_stop(daemon);
}

Test(batch_edits, every_kind_matches_the_edited_file_on_the_gpu)
{
    test_daemon *daemon = test_daemon_start(NULL);
    test_client *client = test_connect(daemon);
    cr_expect_eq(check(client, "town", town(), "gpu", 2 * 3600, 5), test_draw_kind_count);
    check(client, "town", town(), "gpu", 0, 6);
    test_daemon_stop(daemon);
}

Test(batch_edits, public_networks_match_their_edited_files)
{
    const char *names = getenv("CGD_TEST_NETWORKS") ? getenv("CGD_TEST_NETWORKS") : "net1 net3 all-valves leakage ky4";
    test_data("networks/net1.inp");
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    for (size_t size = 0; *(names += strspn(names, " \n")); names += size) {
        size = strcspn(names, " \n");
        const char *name = test_format("networks/%.*s.inp", (int)size, names), *inp = test_read(test_data(name), NULL);
        cr_expect_gt(check(client, name, inp, "cpu", COLD, 7), 0);
        check(client, name, inp, "cpu", 6 * 3600, 8);
        check(client, name, inp, "cpu", 0, 10);
    }
    test_daemon_stop(daemon);
}

static const char incident[] =
    "{\"demand_multiplier\":1.1,\"links\":{\"P21\":{\"status\":\"closed\",\"start\":\"7:30\","
    "\"end\":\"14:00\"}},\"nodes\":{\"L9\":{\"emitter\":0.3,\"start\":\"3:00\"}}}";

static void expect_same_heads(const cJSON *hour, const cJSON *day, int at_h)
{
    for (const cJSON *a = hour->child, *b = day->child; a; a = a->next, b = b->next)
        cr_assert_float_eq(a->valuedouble, b->valuedouble, 1e-4, "at %d h: %.9g, not %.9g", at_h, a->valuedouble,
                           b->valuedouble);
}

Test(batch_edits, twenty_four_calls_of_an_hour_equal_one_day)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    const char *head = test_format("\"inp\":%s,\"quality\":false,\"report\":{\"fields\":[\"head\"],\"end_state\":true}",
                                   test_quote(town()));
    const cJSON *day = test_call(client, "network.solve", "{%s,\"scenario\":%s}", head, incident);
    const char *state = "null", *states = "null";
    double kwh = 0;
    for (int h = 0; h < 24; h++) {
        const cJSON *single =
            test_call(client, "network.solve", "{%s,\"scenario\":%s,\"duration\":3600,\"start_state\":%s}", head,
                      incident, state);
        const cJSON *batch =
            test_call(client, "network.batch", "{%s,\"scenarios\":[{},%s],\"duration\":3600,\"start_state\":%s}", head,
                      incident, states);
        const cJSON *expected = test_item(day, test_format("nodes.head.%d", h + 1));
        cr_expect_str_eq(test_print(test_item(single, "times")), test_format("[%d,%d]", h * 3600, (h + 1) * 3600));
        cr_expect_str_eq(test_print(test_item(batch, "times")), test_print(test_item(single, "times")));
        expect_same_heads(test_item(single, "nodes.head.1"), expected, h + 1);
        expect_same_heads(test_item(batch, "nodes.head.1.1"), expected, h + 1);
        kwh += test_number(single, "energy.kwh");
        state = test_print(test_item(single, "end_state"));
        states = test_print(test_item(batch, "end_state"));
    }
    cr_expect_float_eq(kwh, test_number(day, "energy.kwh"), 0.01);

    const cJSON *resumed =
        test_call(client, "network.solve", "{\"inp\":%s,\"start_state\":%s,\"duration\":0}", test_quote(town()), state);
    test_expect_contains(test_print(test_item(resumed, "warnings")), "water quality is not simulated");
    test_daemon_stop(daemon);
}
