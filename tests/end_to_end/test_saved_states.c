// Runs that go on from a saved state: the networks that a state fits, older states, and the row at a step's end.
#include "tests/support/support.h"

#include <math.h>

#define NODES "[JUNCTIONS]\nA 0 4\nB 0 6\nC 0 2\n"
#define TANK "[TANKS]\nT 20 5 0 10 10 0\n"
#define PIPES "[PIPES]\nTA T A 100 200 100\nAB A B 900 100 100\nBC B C 900 100 100\nAC A C 900 100 100 0 CLOSED\n"
#define REORDERED "[PIPES]\nTA T A 100 200 100\nAB A B 900 100 100\nAC A C 900 100 100 0 CLOSED\nBC B C 900 100 100\n"
#define REVERSED "[PIPES]\nTA T A 100 200 100\nAB B A 900 100 100\nBC B C 900 100 100\nAC A C 900 100 100 0 CLOSED\n"

// 12 L/s leave a tank of 78.54 m2.
static const char network[] = NODES TANK PIPES;
static const double fall_m_per_s = 0.012 / (M_PI * 25), level_tolerance_m = 1e-4; // EPANET's rounded units

// That network after an hour, as the first release saved it.
static const char format_1[] =
    "[1,3600,4,4,0.42377370484161486,3,-1073741824,0.28251515176862907,3,-1073741824,0.0706282993478218,"
    "3,-1073741824,6.514591139791638e-07,2,-1073741824,81.53420631771425,0,0,0,21.030867215533185,0,0,"
    "0,16.38829491979787,0,0,0,80.216415671017,12342.451854595245,-0.42377370484161486]";

static const char *params(const char *inp, const char *more)
{
    return test_format("{\"inp\":%s,%s}", test_quote(test_format("[OPTIONS]\nUNITS LPS\n%s", inp)), more);
}

static const char *state_after_an_hour(test_client *client)
{
    const char *request = params(network, "\"duration\":3600,\"report\":{\"end_state\":true}");
    return test_print(test_item(test_call(client, "network.solve", "%s", request), "end_state"));
}

static const cJSON *resume(test_client *client, const char *inp, const char *state)
{
    const char *more = test_format("\"duration\":3600,\"start_state\":%s,\"report\":{\"nodes\":[\"T\"]}", state);
    return test_call(client, "network.solve", "%s", params(inp, more));
}

Test(saved_states, other_ids_order_or_connections_are_refused_by_name)
{
    static const char *const cases[][2] = {
        {NODES TANK REORDERED, "another order"},
        {"[JUNCTIONS]\nB 0 6\nA 0 4\nC 0 2\n" TANK PIPES, "another order"},
        {NODES TANK REVERSED, "connections differ"},
        {NODES "[RESERVOIRS]\nT 25\n" PIPES, "connections differ"},
        {NODES TANK "[PIPES]\nTA T A 1 99 99\nAB A B 1 99 99\nBC B C 1 99 99\nNew A C 1 99 99\n", "other IDs"},
        {NODES TANK PIPES "More A B 1 99 99\n", "this one has 4 nodes and 5 links"},
    };
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    const char *state = state_after_an_hour(client);
    const char *single = test_format("\"start_state\":%s", state);
    const char *stacked = test_format("\"scenarios\":[{},{}],\"start_state\":[%s,%s]", state, state);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const cJSON *error = test_call_error(client, "network.solve", "%s", params(cases[i][0], single));
        test_expect_contains(test_string(error, "message"), cases[i][1]);
        cr_expect_str_eq(test_string(error, "data.field"), "start_state");
        error = test_call_error(client, "network.batch", "%s", params(cases[i][0], stacked));
        test_expect_contains(test_string(error, "message"), cases[i][1]);
    }
    test_daemon_stop(daemon);
}

Test(saved_states, changed_values_resume_and_a_wider_tank_keeps_its_level)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    const cJSON *result = resume(client,
                                 "[JUNCTIONS]\nA 1 16\nB 0 6\nC 0 2\n[TANKS]\nT 20 3 0 10 20 0\n[PIPES]\n"
                                 "TA T A 50 300 80\nAB A B 900 100 90 0 CV\nBC B C 9 100 100\nAC A C 900 100 100\n",
                                 state_after_an_hour(client));
    // Twice the demand, from four times the area.
    cr_expect_float_eq(test_number(result, "nodes.head.0.0"), 25 - 3600 * fall_m_per_s, level_tolerance_m);
    cr_expect_float_eq(test_number(result, "nodes.head.1.0"), 25 - 5400 * fall_m_per_s, level_tolerance_m);
    test_daemon_stop(daemon);
}

Test(saved_states, format_1_loads_alone_and_stacked_with_format_2)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    const double expected_m = 25 - 7200 * fall_m_per_s;
    const cJSON *result = resume(client, network, format_1);
    cr_expect_float_eq(test_number(result, "nodes.head.1.0"), expected_m, level_tolerance_m);
    cr_expect_null(test_find(result, "warnings.0"));
    const char *stacked = test_format("\"scenarios\":[{},{}],\"duration\":3600,\"start_state\":[%s,%s],"
                                      "\"report\":{\"nodes\":[\"T\"]}",
                                      format_1, state_after_an_hour(client));
    result = test_call(client, "network.batch", "%s", params(network, stacked));
    cr_expect_float_eq(test_number(result, "nodes.head.0.1.0"), expected_m, level_tolerance_m);
    cr_expect_float_eq(test_number(result, "nodes.head.1.1.0"), expected_m, level_tolerance_m);

    result = resume(client, NODES TANK REVERSED, format_1);
    cr_expect_str_eq(test_string(result, "warnings.0.code"), "doubtful_state");
    cr_expect_str_eq(test_string(result, "warnings.0.ids.0"), "AB");
    test_daemon_stop(daemon);
}

// The fingerprint is part of the format: a state that is saved today must open in every later version.
Test(saved_states, format_2_keeps_its_header)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_expect_contains(state_after_an_hour(test_connect(daemon)), "[2,3600,13545287,12181597,");
    test_daemon_stop(daemon);
}

Test(saved_states, each_step_has_a_row_at_its_end_between_report_times)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    const char *state = "null";
    for (int end_s = 900; end_s <= 4500; end_s += 900) {
        const char *step = test_format("\"duration\":900,\"start_state\":%s,\"report\":{\"times\":\"end\",\"nodes\":"
                                       "[\"T\"],\"end_state\":true}",
                                       state);
        const cJSON *single = test_call(client, "network.solve", "%s", params(network, step));
        const cJSON *batch =
            test_call(client, "network.batch", "%s", params(network, test_format("\"scenarios\":[{}],%s", step)));
        cr_expect_str_eq(test_print(test_item(single, "times")), test_format("[%d]", end_s));
        cr_expect_str_eq(test_print(test_item(batch, "times")), test_format("[%d]", end_s));
        cr_expect_float_eq(test_number(single, "nodes.head.0.0"), 25 - end_s * fall_m_per_s, level_tolerance_m);
        cr_expect_float_eq(test_number(batch, "nodes.head.0.0.0"), 25 - end_s * fall_m_per_s, level_tolerance_m);
        state = test_print(test_item(batch, "end_state.0"));
    }
    const test_output run = test_cgctl(daemon, "submit", test_source("tests/data/tank.inp"), "--duration", "1:15",
                                       "--times", "end", "--json");
    cr_expect_str_eq(test_print(test_item(test_parse(run.out), "times")), "[4500]");
    test_daemon_stop(daemon);
}

// A rule gives the valve 12 m and then opens it; only after the state is saved does another make it active again.
Test(saved_states, an_open_valve_remembers_the_setting_that_it_had_last)
{
    const char *inp = "[JUNCTIONS]\nT 0 4\nA 0 0\n[RESERVOIRS]\nS 50\n[PIPES]\nP S A 100 200 100\n"
                      "[VALVES]\nV A T 200 PRV 30\n[CONTROLS]\nLINK V 12 AT TIME 0.25\nLINK V OPEN AT TIME 0.5\n"
                      "[RULES]\nRULE R\nIF SYSTEM TIME > 1.5\nTHEN VALVE V STATUS IS ACTIVE\n";
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    const char *first = params(inp, "\"corrected\":true,\"duration\":3600,\"report\":{\"end_state\":true}");
    const char *state = test_print(test_item(test_call(client, "network.solve", "%s", first), "end_state"));
    const cJSON *result = resume(client, inp, test_format("%s,\"corrected\":true", state));
    cr_expect_gt(test_number(result, "nodes.head.0.0"), 49);
    cr_expect_float_eq(test_number(result, "nodes.head.1.0"), 12, level_tolerance_m);
    test_daemon_stop(daemon);
}
