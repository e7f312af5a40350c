// network.batch over a real socket: tables, reductions, streams and refusals.
#include "tests/support/support.h"

#include <math.h>
#include <stdint.h>

// 10 L/s leave a tank of 78.54 m2, until a rule opens the main at 2:30.
static const char *tank_with(const char *lines)
{
    return test_quote(test_format("%s\n%s", test_read(test_source("tests/data/tank.inp"), NULL), lines));
}

static const char *tank(void)
{
    return tank_with("[TAGS]\nLINK Riser old\nLINK Lane old\n[DEMANDS]\nMill 3 ;homes\nMill 1 ;works\n");
}

static const cJSON *batch(test_client *client, const char *params)
{
    return test_call(client, "network.batch", "{\"inp\":%s,%s}", tank(), params);
}

static void expect_same(test_client *client, const char *table, const char *scenarios)
{
    const char *report = "\"report\":{\"nodes\":\"all\",\"fields\":[\"head\",\"demand\"]}";
    const cJSON *a = batch(client, test_format("%s,\"table\":%s", report, table));
    const cJSON *b = batch(client, test_format("%s,\"scenarios\":%s", report, scenarios));
    const cJSON *plain = batch(client, test_format("%s,\"scenarios\":[{}]", report));
    cr_expect_str_eq(test_print(test_item(a, "nodes")), test_print(test_item(b, "nodes")), "%s", table);
    cr_expect_str_neq(test_print(test_item(a, "nodes.head.0")), test_print(test_item(plain, "nodes.head.0")));
}

Test(batch_method, a_table_gives_the_bits_of_the_scenarios_it_stands_for)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    expect_same(client,
                "{\"columns\":[\"demand_multiplier\",\"nodes.Mill.add_demand\",\"nodes.Tower.level\"],"
                "\"rows\":[[1.5,null,4],[null,2,null]]}",
                "[{\"demand_multiplier\":1.5,\"nodes\":{\"Tower\":{\"level\":4}}},"
                "{\"nodes\":{\"Mill\":{\"add_demand\":2}}}]");
    expect_same(client,
                "{\"columns\":[{\"name\":\"tags.old.roughness_scale\",\"values\":[0.5,null]},"
                "{\"name\":\"diameter\",\"links\":[\"Lane\",\"Main\"],\"values\":[[null,150],[100,null]]}]}",
                "[{\"groups\":[{\"tag\":\"old\",\"roughness_scale\":0.5}],\"links\":{\"Main\":{\"diameter\":150}}},"
                "{\"links\":{\"Lane\":{\"diameter\":100}}}]");
    expect_same(client, "{\"columns\":[\"categories.homes.demand_scale\"],\"rows\":[[0]]}",
                "[{\"nodes\":{\"Mill\":{\"demand\":1}}}]");
    expect_same(client,
                "{\"columns\":[\"link\",{\"name\":\"status\",\"value\":\"open\"},\"start\",\"end\"],"
                "\"rows\":[[\"Main\",\"1:00\",7200],[null,null,null]]}",
                "[{\"links\":{\"Main\":{\"status\":\"open\",\"start\":3600,\"end\":\"2:00\"}}},{}]");
    expect_same(client,
                "{\"columns\":[{\"name\":\"node_index\",\"values\":[[0,1],[-1,1]]},{\"name\":\"pattern\","
                "\"values\":[[2,0.5,null],[1,2,3]]}]}",
                "[{\"groups\":[{\"nodes\":[\"Mill\",\"=Farm\"],\"pattern\":[2,0.5]}]},"
                "{\"nodes\":{\"=Farm\":{\"pattern\":[1,2,3]}}}]");
    test_daemon_stop(daemon);
}

Test(batch_method, each_scenario_has_its_own_verdict_and_summary)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    const cJSON *result = batch(
        client, "\"duration\":7200,\"scenarios\":[{\"id\":\"plain\"},{\"links\":{\"Lane\":{\"status\":\"closed\","
                "\"start\":\"1:00\"}}},{\"nodes\":{\"Mill\":{\"add_demand\":1}}}],\"report\":{\"threshold\":22,"
                "\"node_pressure\":true,\"max_velocity\":true,\"observed\":[{\"node\":\"Tower\",\"field\":\"level\","
                "\"times\":[0,3600],\"values\":[7,null],\"weight\":3},{\"link\":\"Lane\",\"field\":\"flow\","
                "\"values\":[5,null,null]}]}");
    cr_expect_str_eq(test_print(test_item(result, "scenarios.id")), "[\"plain\",1,2]");
    cr_expect_str_eq(test_print(test_item(result, "scenarios.verdict")), "[\"solved\",\"cut_off\",\"solved\"]");
    cr_expect_str_eq(test_print(test_item(result, "scenarios.nodes_below")), "[1,1,1]");
    cr_expect_str_eq(test_string(result, "scenarios.min_pressure_node.0"), "=Farm");
    cr_expect_float_eq(test_number(result, "scenarios.demand_not_met.1"), 3, 1e-6);
    cr_expect_float_eq(test_number(result, "scenarios.volume_not_met.1"), 21.6, 1e-3);
    cr_expect_float_eq(test_number(result, "scenarios.max_velocity.0"), 0.010 / (M_PI * 0.01), 1e-4);
    cr_expect_float_eq(test_number(result, "scenarios.misfit.0"), 3 * 2 * 2 + 1, 1e-4);
    cr_expect(cJSON_IsNull(test_item(result, "scenarios.node_pressure.0")));
    cr_expect_float_eq(test_number(result, "scenarios.node_pressure.2"), 25 - 0.011 * 7200 / (M_PI * 25), 0.2);
    cr_expect_null(test_find(result, "nodes"));

    result = test_call(client, "network.batch", "{\"inp\":%s,\"scenarios\":[{}],\"report\":{\"links\":[\"Main\"]}}",
                       tank_with("[OPTIONS]\nTRIALS 1"));
    cr_expect_str_eq(test_string(result, "status"), "not_converged");
    cr_expect_str_eq(test_print(test_item(result, "links.status")), "[[[null],[null],[null],[null]]]");
    cr_expect_str_eq(test_print(test_item(result, "scenarios.min_pressure")), "[null]");
    test_daemon_stop(daemon);
}

Test(batch_method, a_hold_outlasts_rules_and_ends_with_its_change)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const cJSON *result = batch(test_connect(daemon),
                                "\"report\":{\"links\":[\"Main\"],\"times\":[10800]},\"table\":{\"columns\":[\"links."
                                "Main.status\",\"links.Main.hold\",\"links.Main.end\"],\"rows\":[[0,false,null],"
                                "[0,true,null],[0,null,\"4:00\"],[0,null,\"2:45\"]]}");
    cr_expect_str_eq(test_print(test_item(result, "links.status")),
                     "[[[\"open\"]],[[\"closed\"]],[[\"closed\"]],[[\"open\"]]]");
    test_daemon_stop(daemon);
}

Test(batch_method, a_pump_gets_its_pattern_back_and_a_leak_ends)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const cJSON *result = test_call(
        test_connect(daemon), "network.solve",
        "{\"inp\":%s,\"report\":{\"nodes\":[\"=Farm\"],\"links\":[\"Lift\"],\"fields\":[\"demand\",\"setting\"]},"
        "\"scenario\":{\"links\":{\"Lift\":{\"status\":\"closed\",\"start\":3600,\"end\":7200},"
        "\"Lane\":{\"leak_area\":5,\"start\":3600,\"end\":7200}}}}",
        tank_with("[PUMPS]\nLift Lake Mill HEAD c PATTERN s\n[CURVES]\nc 5 10\n[PATTERNS]\ns 0.9 0.8 0.7 0.6"));
    cr_expect_str_eq(test_print(test_item(result, "links.setting")), "[[0.9],[0],[0.7],[0.6]]");
    cr_expect_gt(test_number(result, "nodes.demand.1.0"), 6.1);
    cr_expect_float_eq(test_number(result, "nodes.demand.2.0"), 6, 1e-9);
    test_daemon_stop(daemon);
}

Test(batch_method, quality_and_derived_fields_are_those_of_a_single_run)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    const char *report = "\"report\":{\"fields\":[\"quality\",\"headloss\",\"velocity\",\"setting\"]}";
    const char *scenario = "{\"links\":{\"Main\":{\"status\":\"open\"},\"Lane\":{\"diameter\":100,\"roughness\":90}}}";
    const cJSON *many = batch(client, test_format("%s,\"scenarios\":[{},%s]", report, scenario));
    const cJSON *one = test_call(client, "network.solve", "{\"inp\":%s,%s,\"scenario\":%s}", tank(), report, scenario);
    cr_expect_str_eq(test_print(test_item(many, "nodes.quality.1")), test_print(test_item(one, "nodes.quality")));
    for (int i = 0; i < 4 * 3; i++) { // a batch takes out the branches, and so rounds otherwise
        const char *at = test_format("%d.%d", i / 3, i % 3);
        cr_expect_float_eq(test_number(many, test_format("links.headloss.1.%s", at)),
                           test_number(one, test_format("links.headloss.%s", at)), 1e-11);
    }
    const double velocity = 0.006 / (M_PI * 0.0025);
    cr_expect_float_eq(test_number(one, "links.velocity.0.1"), velocity, 1e-4);
    cr_expect_float_eq(test_number(many, "links.velocity.1.0.1"), velocity, 1e-4);
    cr_expect_eq(test_number(one, "links.setting.0.1"), 90);
    cr_expect_float_eq(test_number(one, "nodes.quality.3.1") - test_number(one, "nodes.quality.3.0"),
                       1000 / velocity / 3600, 0.1);
    test_daemon_stop(daemon);
}

Test(batch_method, a_binary_stream_brings_every_row_once_in_order)
{
    enum { COUNT = 50000 };
    static double flows[COUNT];
    for (int i = 0; i < COUNT; i++)
        flows[i] = i % 7 ? i * 1e-4 : NAN;
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    test_send(client,
              test_format("{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"network.batch\",\"bytes\":%zu,\"params\":{"
                          "\"inp\":%s,\"duration\":0,\"binary\":true,\"stream\":true,\"report\":{\"nodes\":["
                          "\"Mill\"],\"fields\":[\"demand\"],\"precision\":\"single\"},\"table\":{\"columns\":["
                          "\"nodes.Mill.add_demand\"],\"rows\":{\"dtype\":\"f64\",\"offset\":0,\"count\":%d}}}}\n",
                          sizeof flows, tank(), COUNT));
    test_send_bytes(client, flows, sizeof flows);
    int seen = 0, chunks = 0;
    const cJSON *message;
    for (; test_find(message = test_receive(client), "params"); chunks++) {
        cr_assert_eq(test_number(message, "params.first"), seen);
        cr_assert_str_eq(test_string(message, "params.nodes.demand.dtype"), "f32");
        const float *demands =
            (const float *)client->payload + (int)test_number(message, "params.nodes.demand.offset") / 4;
        int wrong = 0;
        for (int i = 0, count = test_number(message, "params.count"); i < count; i++, seen++)
            wrong += !(fabs(demands[i] - 4 - (isnan(flows[seen]) ? 0 : flows[seen])) < 1e-5);
        cr_expect_eq(wrong, 0);
    }
    cr_expect_eq(test_number(message, "result.verdicts.solved"), COUNT);
    cr_expect_eq(seen, COUNT);
    cr_expect_gt(chunks, 1);
    test_daemon_stop(daemon);
}

Test(batch_method, a_bad_request_is_refused_with_its_scenario_and_cause)
{
    static const char *const cases[][2] = {
        {"\"scenarios\":[{},{\"id\":\"x\",\"nodes\":{\"Mil\":{}}}]", "scenario 'x': nodes.Mil: it names the unknown "
                                                                     "node 'Mil'; did you mean 'Mill'?"},
        {"\"scenarios\":[{\"links\":{\"Lane\":{\"roughnes\":1}}}]", "did you mean 'roughness'?"},
        {"\"scenarios\":[{\"links\":{\"Lane\":{\"speed\":1}}}]", "'Lane' is a pipe, which takes no speed"},
        {"\"scenarios\":[{\"links\":{\"Lane\":{\"length\":0}}}]", "length must be above 0"},
        {"\"scenarios\":[{\"links\":{\"Lane\":{\"status\":\"active\"}}}]", "cannot be active"},
        {"\"scenarios\":[{\"links\":{\"Lane\":{\"status\":0,\"start\":9,\"end\":9}}}]", "must come after start"},
        {"\"scenarios\":[{\"nodes\":{\"Tower\":{\"level\":11}}}]", "must be from 0 to 10"},
        {"\"scenarios\":[{\"nodes\":{\"Mill\":{\"pattern\":[1,null]}}}]", "factor 1 must be a number"},
        {"\"scenarios\":[{\"demand_model\":\"pda\",\"minimum_pressure\":5}]", "above minimum_pressure"},
        {"\"scenarios\":[{\"groups\":[{\"tag\":\"new\",\"roughness\":1}]}]", "has the tag 'new'"},
        {"\"scenarios\":[],\"scenario\":{\"node\":{}}", "scenario: 'node' is an unknown field"},
        {"\"scenarios\":[{}],\"start_state\":[1,2]", "state"},
        {"\"scenarios\":[{}],\"report\":{\"watch\":[\"Lake\"]}", "not a junction"},
        {"\"duration\":0", "give scenarios or a table"},
        {"\"table\":{\"columns\":[\"status\"],\"rows\":[[0]]}", "needs a column 'link'"},
        {"\"table\":{\"columns\":[\"id\",\"all.diameter\"],\"rows\":[[\"a\",1],[\"b\"]]}", "scenario 'b': the row"},
        {"\"table\":{\"columns\":[\"link_index\",\"status\"],\"rows\":[[3,0]]}", "from 0 to 2"},
        {"\"table\":{\"columns\":[{\"name\":\"all.diameter\",\"values\":[[1,2]]}]}", "2 values, for 3 elements"},
        {"\"table\":{\"columns\":[{\"name\":\"all.diameter\",\"values\":[1]},\"id\"],\"rows\":[]}", "has 0 rows"},
    };
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const cJSON *error = test_call_error(client, "network.batch", "{\"inp\":%s,%s}", tank(), cases[i][0]);
        test_expect_contains(test_string(error, "message"), cases[i][1]);
    }
    const double diameters[] = {100, INFINITY};
    const cJSON *reply = test_exchange(client, "network.batch",
                                       test_format("{\"inp\":%s,\"table\":{\"columns\":[\"all.diameter\"],\"rows\":"
                                                   "{\"dtype\":\"f64\",\"offset\":0,\"count\":2}}}",
                                                   tank()),
                                       diameters, sizeof diameters);
    cr_expect_str_eq(test_string(reply, "error.data.field"), "table.rows[1]");
    cr_expect_eq(test_number(batch(client, "\"scenarios\":[],\"binary\":true"), "count"), 0);
    test_daemon_stop(daemon);
}

Test(batch_method, keep_going_takes_a_scenario_past_a_failed_step_and_keeps_its_verdict)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    const char *inp = tank_with("[OPTIONS]\nTRIALS 1\nUNBALANCED CONTINUE\n");
    const char *report = "\"report\":{\"nodes\":[\"Mill\"],\"fields\":[\"head\",\"headloss\"],\"links\":[\"Lane\"]}";
    const cJSON *single = test_call(client, "network.solve", "{\"inp\":%s,%s}", inp, report);
    const cJSON *stopped = test_call(client, "network.batch", "{\"inp\":%s,%s,\"scenarios\":[{}]}", inp, report);
    const cJSON *kept =
        test_call(client, "network.batch", "{\"inp\":%s,%s,\"scenarios\":[{}],\"keep_going\":true}", inp, report);
    cr_expect(cJSON_IsNull(test_item(stopped, "nodes.head.0.2.0")));
    cr_expect_str_eq(test_string(kept, "scenarios.verdict.0"), "not_converged");
    cr_expect_eq(test_number(kept, "scenarios.end_time.0"), test_number(single, "summary.end_time"));
    cr_expect_float_eq(test_number(kept, "nodes.head.0.2.0"), test_number(single, "nodes.head.2.0"), 1e-6);
    cr_expect_float_eq(test_number(kept, "links.headloss.0.2.0"), test_number(single, "links.headloss.2.0"), 1e-6);
    test_daemon_stop(daemon);
}

Test(batch_method, quirks_and_overridden_changes_are_counted)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    const char *inp =
        test_quote("[JUNCTIONS]\nJ 0 2\n[RESERVOIRS]\nS 100\n[PIPES]\nP S J 1000 12 100\nQ S J 1000 12 100\n"
                   "[CONTROLS]\nLINK Q CLOSED IF NODE S ABOVE 999\n");
    const char *scenarios = "[{},{\"links\":{\"Q\":{\"status\":\"open\"}}},{\"links\":{\"Q\":{\"hold\":true}}}]";
    const cJSON *plain = test_call(client, "network.batch", "{\"inp\":%s,\"scenarios\":%s}", inp, scenarios);
    cr_expect_str_eq(test_print(test_item(plain, "scenarios.quirks")), "[64,64,0]");
    test_expect_contains(test_print(test_item(plain, "warnings")), "in 2 of 3 scenarios, a control on a reservoir's");
    test_expect_contains(test_print(test_item(plain, "warnings")), "in 1 of 3 scenarios, a control, rule or speed");
    const cJSON *corrected =
        test_call(client, "network.batch", "{\"inp\":%s,\"scenarios\":%s,\"corrected\":true}", inp, scenarios);
    cr_expect_str_eq(test_print(test_item(corrected, "scenarios.quirks")), "[0,0,0]");
    test_daemon_stop(daemon);
}
