// What a single run must tell its user about its own answer.
#include "tests/support/support.h"

static const cJSON *submit(const char *inp, const char *option)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const test_output output = test_cgctl(daemon, "submit", test_write("model.inp", inp), "--json", option);
    cr_assert_eq(output.exit_code, 0, "%s", output.err);
    test_daemon_stop(daemon);
    return test_parse(output.out);
}

static const cJSON *warning(const cJSON *result, const char *code)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, test_find(result, "warnings"))
        if (strcmp(test_string(item, "code"), code) == 0)
            return item;
    return NULL;
}

#define FED "[OPTIONS]\nUNITS LPS\n[JUNCTIONS]\nA 0 10\nB 0 0\n[RESERVOIRS]\nR 50\n[PIPES]\nP R A 500 200 120\n"

Test(network_warnings, a_quirk_names_its_elements_and_first_time_unless_corrected)
{
    const char *inp = FED "[VALVES]\nV A B 200 PRV 20\n[TIMES]\nDURATION 2\n[STATUS]\nV OPEN\n"
                          "[RULES]\nRULE R\nIF SYSTEM TIME >= 0:30\nTHEN VALVE V STATUS IS ACTIVE\n";
    const cJSON *quirk = warning(submit(inp, NULL), "epanet_quirk");
    cr_assert_not_null(quirk);
    cr_expect_eq(test_number(quirk, "time"), 1800);
    cr_expect_str_eq(test_print(test_item(quirk, "ids")), "[\"V\"]");
    const cJSON *corrected = submit(inp, "--corrected");
    cr_expect_null(warning(corrected, "epanet_quirk"));
    cr_expect_float_eq(test_number(corrected, "nodes.pressure.2.1"), 20, 1e-3);
}

Test(network_warnings, an_emitter_that_draws_water_in_is_named)
{
    const cJSON *result =
        submit(FED "Q A C 100 200 120\nS A B 1 200 120\n[JUNCTIONS]\nC 60 0\n[EMITTERS]\nC 1\n", NULL);
    cr_assert_not_null(warning(result, "negative_pressure"));
    cr_expect_str_eq(test_string(warning(result, "negative_pressure"), "ids.0"), "C");
}

// The thin pipe's flow is far from settled when that of the main has.
#define THIN_PIPE FED "Q A B 1 200 120\nThin A L 1 1 100\n[RESERVOIRS]\nL 0\n[OPTIONS]\nACCURACY 0.01\n"

Test(network_warnings, heads_far_from_a_links_law_are_named)
{
    const cJSON *result = submit(THIN_PIPE, NULL);
    cr_assert_not_null(warning(result, "headloss_error"));
    cr_expect_str_eq(test_string(warning(result, "headloss_error"), "ids.0"), "Thin");
    test_expect_contains(test_string(warning(result, "headloss_error"), "message"), "HEADERROR");
}

Test(network_warnings, a_run_that_did_not_converge_is_not_advised_to_set_headerror)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *path = test_write("model.inp", THIN_PIPE "TRIALS 1\n");
    const cJSON *result = test_parse(test_cgctl(daemon, "submit", path, "--json").out);
    const char *message = test_string(warning(result, "headloss_error"), "message");
    test_expect_contains(message, "did not converge");
    cr_expect_null(strstr(message, "HEADERROR"));
    test_daemon_stop(daemon);
}

Test(network_warnings, a_study_names_heads_far_from_a_links_law)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *path = test_write("model.inp", THIN_PIPE);
    const cJSON *result = test_parse(test_cgctl(daemon, "criticality", path, "--json").out);
    cr_expect_str_eq(test_string(warning(result, "headloss_error"), "ids.0"), "Thin");
    test_daemon_stop(daemon);
}

Test(network_warnings, a_pump_that_is_cut_off_is_not_on_line)
{
    const cJSON *result =
        submit("[OPTIONS]\nUNITS LPS\n[JUNCTIONS]\nA 0 0\nB 0 5\n[RESERVOIRS]\nR 10\n[PIPES]\n"
               "P R A 50 200 120\n[PUMPS]\nU A B HEAD C\n[CURVES]\nC 5 40\n[ENERGY]\nGLOBAL EFFIC 60\n"
               "[CONTROLS]\nLINK P CLOSED AT TIME 2\n[TIMES]\nDURATION 5\n",
               NULL);
    cr_expect_float_eq(test_number(result, "energy.pumps.0.utilization"), 40, 1e-9);
    cr_expect_float_eq(test_number(result, "energy.pumps.0.efficiency"), 60, 1e-9);
}

Test(network_warnings, a_pipe_at_rest_on_a_full_tank_is_no_failure)
{
    const cJSON *result = submit(FED "In A T 10 200 120\nOut T B 100 200 120\n[TANKS]\nT 30 4 0 4 12 0\n"
                                     "[TIMES]\nDURATION 3\n",
                                 NULL);
    cr_expect_float_eq(test_number(result, "nodes.head.3.1"), 34, 1e-6);
    cr_expect_null(test_find(result, "warnings.0"));
}
