// network.solve and network.load over a real socket.
#include "tests/support/support.h"

#include <math.h>

// The tank of 78.54 m2 loses 36 m3 an hour. EPANET's 28.317 L to the cubic foot is out by 5e-6.
static const double fall_m_per_h = 36 / (M_PI * 25), tolerance_m = 1e-4;

static const char *tank(void)
{
    return test_quote(test_read(test_source("tests/data/tank.inp"), NULL));
}

static const char *refusal(test_client *client, const char *params)
{
    return test_string(test_call_error(client, "network.solve", "{\"inp\":%s,%s}", tank(), params), "message");
}

Test(network_methods, a_result_has_a_row_for_each_report_time)
{
    test_daemon *daemon = test_daemon_start(NULL);
    const cJSON *result = test_call(test_connect(daemon), "network.solve", "{\"inp\":%s}", tank());
    cr_expect_str_eq(test_string(result, "status"), "solved");
    cr_expect_str_eq(test_string(result, "backend"), "cpu");
    cr_expect_str_eq(test_string(result, "units.flow"), "LPS");
    cr_expect_str_eq(test_print(test_item(result, "times")), "[0,3600,7200,10800]");
    cr_expect_str_eq(test_print(test_item(result, "steps.time")), "[0,3600,7200,9000,10800]");
    cr_expect_str_eq(test_string(result, "nodes.id.3"), "Tower");
    cr_expect_float_eq(test_number(result, "nodes.head.2.3"), 25 - 2 * fall_m_per_h, tolerance_m);
    cr_expect_float_eq(test_number(result, "nodes.quality.2.3"), 2, 1e-9);
    cr_expect_str_eq(test_string(result, "links.status.2.2"), "closed");
    cr_expect_str_eq(test_string(result, "links.status.3.2"), "open");
    cr_expect_str_eq(test_string(result, "summary.lowest_pressure.node"), "=Farm");
    cr_expect_eq(test_number(result, "summary.lowest_pressure.time"), 7200);
    cr_expect_lt(test_number(result, "checks.mass_imbalance.value"), 1e-4); // what the closed main lets by
    cr_expect_lt(test_number(result, "checks.headloss_error.value"), 1e-3); // ACCURACY leaves less than this
    cr_expect_float_eq(test_number(result, "flow_balance.consumers"), 10, 1e-9);
    test_daemon_stop(daemon);
}

Test(network_methods, report_selects_elements_fields_and_times)
{
    test_daemon *daemon = test_daemon_start(NULL);
    test_client *client = test_connect(daemon);
    const cJSON *result = test_call(client, "network.solve",
                                    "{\"inp\":%s,\"report\":{\"nodes\":[\"Tower\",\"Mill\"],\"fields\":[\"pressure\"],"
                                    "\"times\":[7200,3600,7200],\"trials\":true,\"events\":true}}",
                                    tank());
    cr_expect_str_eq(test_print(test_item(result, "times")), "[3600,7200]");
    cr_expect_float_eq(test_number(result, "nodes.pressure.0.0"), 5 - fall_m_per_h, tolerance_m);
    cr_expect(!test_find(result, "nodes.head") && !test_find(result, "links"));
    cr_expect_eq(cJSON_GetArraySize(test_item(result, "trials.residual")), test_number(result, "summary.trials"));
    cr_expect_str_eq(test_string(result, "events.1.rule"), "refill");
    cr_expect_eq(test_number(result, "events.1.time"), 9000);

    result = test_call(client, "network.solve", "{\"inp\":%s,\"duration\":0}", tank());
    cr_expect_str_eq(test_print(test_item(result, "nodes.quality")), "[[0,0,0,0]]");
    result = test_call(client, "network.solve", "{\"inp\":%s,\"quality\":false}", tank());
    cr_expect(!test_find(result, "nodes.quality") && !test_find(result, "mass_balance"));
    test_daemon_stop(daemon);
}

Test(network_methods, a_bad_request_names_its_cause)
{
    test_daemon *daemon = test_daemon_start(NULL);
    test_client *client = test_connect(daemon);
    const char *cases[][2] = {
        {"\"report\":{\"nodes\":[\"Towr\"]}", "did you mean 'Tower'"},
        {"\"report\":{\"nodes\":[\"Lane\"]}", "is a link"},
        {"\"report\":{\"links\":[7]}", "as strings"},
        {"\"report\":{\"fields\":[\"presure\"]}", "the fields are head, pressure"},
        {"\"report\":{\"nodes\":[\"Mill\"],\"fields\":[\"flow\"]}", "no field that nodes have"},
        {"\"quality\":false,\"report\":{\"fields\":[\"quality\"]}", "turned off"},
        {"\"report\":{\"times\":[1800]}", "from 0:00 to 3:00 in steps of 1:00"},
        {"\"report\":{\"node\":[]}", "node"},
        {"\"include\":[\"map\"]", "coordinates"},
        {"\"duration\":-1", "duration"},
        {"\"handle\":\"x\"", "together with inp"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *message = refusal(client, cases[i][0]);
        test_expect_contains(message, cases[i][1]);
    }
    const char *broken = "[JUNCTIONS]\nJ x\n[RESERVOIRS]\nR 9\n[PIPES]\nP R K 1 1 1\n";
    const cJSON *error = test_call_error(client, "network.load", "{\"inp\":%s}", test_quote(broken));
    cr_expect_eq(test_number(error, "data.line"), 2);
    cr_expect_eq(test_number(error, "data.errors.1.line"), 6);
    test_daemon_stop(daemon);
}

Test(network_methods, a_loaded_network_describes_itself_and_solves_by_handle)
{
    test_daemon *daemon = test_daemon_start(NULL);
    test_client *client = test_connect(daemon);
    const cJSON *loaded =
        test_call(client, "network.load", "{\"inp\":%s,\"include\":[\"topology\",\"coordinates\",\"values\"]}", tank());
    cr_expect_eq(test_number(loaded, "counts.tanks"), 1);
    cr_expect_str_eq(test_print(test_item(loaded, "links.from")), "[3,0,2]");
    cr_expect_str_eq(test_print(test_item(loaded, "nodes.x")), "[1,3,null,null]");
    cr_expect_str_eq(test_print(test_item(loaded, "links.vertices")), "[[2,2],[2,4]]");
    cr_expect_str_eq(test_string(loaded, "nodes.type.2"), "reservoir");
    cr_expect_float_eq(test_number(loaded, "links.diameter.0"), 200, 1e-9);

    const char *handle = test_string(loaded, "handle");
    const cJSON *by_handle = test_call(client, "network.solve", "{\"handle\":\"%s\"}", handle);
    const cJSON *by_content = test_call(client, "network.solve", "{\"inp\":%s}", tank());
    cr_expect(cJSON_Compare(test_item(by_handle, "nodes"), test_item(by_content, "nodes"), true));
    test_call(client, "release", "{\"handle\":\"%s\"}", handle);
    test_call_error(client, "network.solve", "{\"handle\":\"%s\"}", handle);
    test_daemon_stop(daemon);
}

Test(network_methods, a_reply_that_would_be_too_large_is_refused_but_streams)
{
    enum { HOURS = 4000 };
    test_daemon *daemon = test_daemon_start("--limit", "reply_bytes=500K");
    test_client *client = test_connect(daemon);
    const char *params = test_format("\"duration\":%d,\"binary\":true", HOURS * 3600);
    const char *message = refusal(client, params);
    test_expect_contains(message, "stream");

    test_send(client, test_format("{\"jsonrpc\":\"2.0\",\"id\":\"s\",\"method\":\"network.solve\","
                                  "\"params\":{\"inp\":%s,%s,\"stream\":true}}\n",
                                  tank(), params));
    int rows = 0;
    int chunks = 0;
    const cJSON *next = test_receive(client);
    for (; test_find(next, "params"); next = test_receive(client), chunks++) {
        cr_assert_eq(test_number(next, "params.first"), rows);
        cr_expect_eq(test_find(next, "params.nodes.id") != NULL, chunks == 0);
        cr_expect_str_eq(test_string(next, "params.links.status.dtype"), "u8");
        rows += test_number(next, "params.nodes.head.shape.0");
    }
    cr_expect_eq(rows, HOURS + 1);
    cr_expect_gt(chunks, 1);
    cr_expect(test_find(next, "result.nodes.id") && !test_find(next, "result.nodes.head"));
    test_daemon_stop(daemon);
}
