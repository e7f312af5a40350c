// EPANET's faults in water quality: a plain run keeps each and names it, and a corrected one gives the closed form.
#include "tests/support/support.h"
#include "water/quality/prelude.h"
#include "water/report/quirks.h"

#include <math.h>

static test_daemon *server;
static test_client *client;

static void start(void)
{
    server = test_daemon_start("--no-gpu");
    client = test_connect(server);
}

static void stop(void)
{
    test_daemon_stop(server);
}

TestSuite(quality_quirks, .init = start, .fini = stop);

// In CMH, so that a pipe's volume over its flow is in hours. A pipe of 1128.38 mm has a section of 1 m².
#define FILE_OF(quality, hours, lines) \
    "[OPTIONS]\nUNITS CMH\nQUALITY " quality "\n[TIMES]\nDURATION " hours "\nQUALITY TIMESTEP 0:01\n" lines
#define WIDE " 1128.38 130"
#define MAIN "[RESERVOIRS]\nSource 40\n[JUNCTIONS]\nTap 0 20\n[PIPES]\nMain Source Tap 10" WIDE

static const cJSON *solve(const char *inp, const char *more)
{
    return test_call(client, "network.solve", "{\"inp\":%s%s}", test_quote(inp), more);
}

static double quality_at(const cJSON *result, const char *node, int hour)
{
    int index = 0;
    while (strcmp(test_string(result, test_format("nodes.id.%d", index)), node) != 0)
        index++;
    return test_number(result, test_format("nodes.quality.%d.%d", hour, index));
}

// The only warning of a quirk, or NULL.
static const cJSON *quirk_of(const cJSON *result)
{
    const cJSON *found = NULL, *warnings = test_find(result, "warnings");
    for (const cJSON *warning = warnings ? warnings->child : NULL; warning; warning = warning->next) {
        if (strcmp(test_string(warning, "code"), "epanet_quirk") != 0)
            continue;
        cr_expect_null(found, "several quirks: %s", test_print(warnings));
        found = warning;
    }
    return found;
}

typedef struct fault {
    int bit;
    const char *element;
    int time_s;
    const char *node;
    int hour;
    double plain, corrected;
} fault;

static void expect_fault(const char *inp, fault expected)
{
    const double tolerance = 0.02; // a step of a minute, in hours
    const cJSON *plain = solve(inp, ""), *corrected = solve(inp, ",\"corrected\":true"), *warning = quirk_of(plain);
    cr_assert_not_null(warning, "no quirk in %s", inp);
    test_expect_contains(test_string(warning, "message"), cg_quirk_kind_of(expected.bit)->text);
    cr_expect_str_eq(test_string(warning, "ids.0"), expected.element);
    cr_expect_eq(test_number(warning, "time"), expected.time_s, "%s", test_print(warning));
    const double kept = quality_at(plain, expected.node, expected.hour);
    const double right = quality_at(corrected, expected.node, expected.hour);
    cr_expect_float_eq(kept, expected.plain, tolerance, "plain: %g, not %g", kept, expected.plain);
    cr_expect_float_eq(right, expected.corrected, tolerance, "corrected: %g, not %g", right, expected.corrected);
    cr_expect_null(quirk_of(corrected));
    cr_expect_float_eq(test_number(corrected, "mass_balance.ratio"), 1, 1e-3);
}

static void expect_quiet(const char *inp)
{
    const cJSON *warning = quirk_of(solve(inp, ""));
    cr_expect_null(warning, "%s", warning ? test_print(warning) : "");
}

Test(quality_quirks, a_pipe_with_a_check_valve_holds_no_water)
{
    expect_fault(FILE_OF("AGE", "2", MAIN " 0 CV\n"), (fault){CG_QUIRK_EMPTY_CHECK_VALVE, "Main", 0, "Tap", 2, 0, 0.5});
    expect_fault(FILE_OF("Chlorine", "2", MAIN " 0 CV\n[QUALITY]\nSource 1\nTap 1\n[REACTIONS]\nGLOBAL BULK -12\n"),
                 (fault){CG_QUIRK_EMPTY_CHECK_VALVE, "Main", 60, "Tap", 2, 1, exp(-0.25)});
    expect_quiet(FILE_OF("AGE", "2", MAIN " 0 CV\n[OPTIONS]\nTOLERANCE 0.6\n"));
    expect_quiet(FILE_OF("Salt", "2", MAIN " 0 CV\n[QUALITY]\nSource 1\nTap 1\n"));
}

#define WELL(factors, salt)                                                                                          \
    FILE_OF("Salt", "4",                                                                                             \
            "[JUNCTIONS]\nWell 0 10 Turns\n[TANKS]\nTower 20 5 0 10 30\n[PIPES]\nRiser Well Tower 50" WIDE "\n" salt \
            "\n[PATTERNS]\nTurns " factors "\n")

Test(quality_quirks, water_that_rests_returns_from_the_wrong_end)
{
    expect_fault(WELL("-2 0 1 1", "[SOURCES]\nWell CONCEN 3"),
                 (fault){CG_QUIRK_WRONG_END, "Riser", 7200, "Well", 3, 0, 3});
    expect_quiet(WELL("-2 1 1 1", "[SOURCES]\nWell CONCEN 3"));
    expect_quiet(WELL("-2 0 1 1", "[SOURCES]\nWell CONCEN 0.005"));
}

// The tap draws 0.001 m³/h through a pipe of 0.0015 m³ that is drawn towards the main.
Test(quality_quirks, a_trickle_ignores_its_sign)
{
    expect_fault(FILE_OF("Salt", "6",
                         MAIN "\nService Drip Tap 0.75 50.46 130\n[JUNCTIONS]\nDrip 0 0.001\n[QUALITY]\nSource 2\n"),
                 (fault){CG_QUIRK_BACKWARD_TRICKLE, "Service", 7200, "Drip", 6, 0, 2});
}

#define HEADER(stub)                                                                                    \
    FILE_OF("AGE", "8",                                                                                 \
            "[JUNCTIONS]\nWell 0 -600 Day\nTee 0 0\n[RESERVOIRS]\nSink 40\n[PIPES]\nIn Well Tee 1" WIDE \
            "\nOut Tee Sink 1" WIDE "\n" stub                                                           \
            "\n[CONTROLS]\nLINK In CLOSED AT TIME 6\nLINK Out CLOSED AT TIME 6\n[PATTERNS]\nDay 1 1 1 1 1 1 0 0 0\n")

// The stub's water is six hours older than the rest, and EPANET takes the mean of the three pipes.
Test(quality_quirks, an_idle_junction_takes_on_the_age_of_a_closed_pipe)
{
    expect_fault(HEADER("Stub Sink Tee 5" WIDE " 0 CLOSED"),
                 (fault){CG_QUIRK_IDLE_JUNCTION, "Tee", 21600, "Tee", 8, 4, 2});
    expect_quiet(HEADER(""));
}

Test(quality_quirks, a_trickle_to_a_consumer_passes_junctions_without_demand)
{
    const char *inp = FILE_OF("Salt", "6",
                              MAIN "\nFirst Tap Bend 0.5 50.46 130\nSecond Bend Drip 0.5 50.46 130\n"
                                   "[JUNCTIONS]\nBend 0 0\nDrip 0 0.001\n[QUALITY]\nSource 2\n");
    expect_quiet(inp);
    cr_expect_float_eq(quality_at(solve(inp, ",\"corrected\":true"), "Drip", 3), 2, 1e-9);
}

Test(quality_quirks, nodes_do_not_age_before_the_first_flow)
{
    expect_fault(FILE_OF("AGE", "4", MAIN "\n[PATTERNS]\n1 0 0 0 1\n"),
                 (fault){CG_QUIRK_NO_FLOW_YET, "Tap", 3600, "Tap", 2, 0, 2});
}

#define DOSED(source, own) \
    FILE_OF("Salt", "4", MAIN "\n[SOURCES]\nSource " source "\n[QUALITY]\nSource " own "\n[PATTERNS]\nDose 1 1 0 0\n")

Test(quality_quirks, a_reservoirs_source_never_stops_and_replaces_its_water)
{
    expect_fault(DOSED("CONCEN 3 Dose", "0"), (fault){CG_QUIRK_RESERVOIR_SOURCE, "Source", 7200, "Tap", 4, 3, 0});
    expect_fault(DOSED("SETPOINT 3 Dose", "0"), (fault){CG_QUIRK_RESERVOIR_SOURCE, "Source", 7200, "Tap", 4, 3, 0});
    expect_fault(DOSED("FLOWPACED 3", "1"), (fault){CG_QUIRK_RESERVOIR_SOURCE, "Source", 0, "Tap", 4, 3, 4});
    expect_quiet(DOSED("CONCEN 3", "1"));
    expect_quiet(DOSED("MASS 1000", "0"));
}

Test(quality_quirks, a_reservoirs_set_point_alternates)
{
    expect_fault(DOSED("SETPOINT 3", "1.5"), (fault){CG_QUIRK_RESERVOIR_SETPOINT, "Source", 0, "Tap", 4, 1.5, 3});
    expect_quiet(DOSED("SETPOINT 3", "0"));
    expect_quiet(DOSED("SETPOINT 3", "3"));
}

Test(quality_quirks, a_trace_starts_with_traced_water)
{
    expect_fault(FILE_OF("TRACE Other", "2",
                         "[RESERVOIRS]\nOther 0\n[TANKS]\nTower 20 5 0 10 30\n[JUNCTIONS]\nTap 0 20\n[PIPES]\n"
                         "Main Tower Tap 10" WIDE "\nShut Other Tap 10" WIDE " 0 CLOSED\n[QUALITY]\nTower 7\n"),
                 (fault){CG_QUIRK_TRACE_START, "Tower", 0, "Tap", 2, 7, 0});
    expect_fault(FILE_OF("TRACE Source", "1",
                         "[RESERVOIRS]\nSource 40\n[JUNCTIONS]\nTap 0 20\n[PIPES]\nMain Tap Source 50" WIDE "\n"),
                 (fault){CG_QUIRK_TRACE_START, "Tap", 0, "Tap", 1, 100, 0});
}

// A well gives the tank, which holds 100 m³, just what the tap takes.
#define BALANCED(mixing)                                                                                              \
    FILE_OF("Salt", "2",                                                                                              \
            "[JUNCTIONS]\nWell 0 -50\nTap 0 50\n[TANKS]\nTower 20 1 0 10 11.2838\n[PIPES]\nIn Well Tower 1 100 130\n" \
            "Out Tower Tap 1 100 130\n[SOURCES]\nWell CONCEN 1\n[MIXING]\nTower " mixing "\n")

Test(quality_quirks, a_tank_at_a_steady_level_ignores_its_inflow)
{
    expect_fault(BALANCED("2COMP 0.5"), (fault){CG_QUIRK_LEVEL_TANK, "Tower", 0, "Tap", 2, 0, 1 - exp(-1)});
    expect_fault(BALANCED("LIFO"), (fault){CG_QUIRK_LEVEL_TANK, "Tower", 0, "Tap", 2, 0, 1});
    expect_quiet(BALANCED("MIXED"));
}

Test(quality_quirks, mean_rates_are_spread_over_the_whole_duration)
{
    const char *inp = FILE_OF("Salt", "8", MAIN "\n[SOURCES]\nTap MASS 100\n[TIMES]\nREPORT START 5\n");
    const cJSON *plain = solve(inp, ""), *corrected = solve(inp, ",\"corrected\":true");
    cr_assert_not_null(quirk_of(plain));
    test_expect_contains(test_string(quirk_of(plain), "message"), cg_quirk_kind_of(CG_QUIRK_MEAN_RATES)->text);
    cr_expect_float_eq(test_number(plain, "mass_balance.source_per_hour"), 6000.0 * 4 / 8, 1e-6);
    cr_expect_float_eq(test_number(corrected, "mass_balance.source_per_hour"), 6000, 1e-6);
}

Test(quality_quirks, a_batch_has_the_bits_and_can_be_corrected)
{
    const char *params = test_format("\"inp\":%s,\"report\":{\"fields\":[\"quality\"]},\"scenarios\":[{},%s]",
                                     test_quote(DOSED("CONCEN 3 Dose", "0")), "{\"patterns\":{\"Dose\":[2]}}");
    const cJSON *plain = test_call(client, "network.batch", "{%s}", params);
    cr_expect_str_eq(test_print(test_item(plain, "scenarios.quirks")),
                     test_format("[%d,0]", 1 << CG_QUIRK_RESERVOIR_SOURCE));
    cr_assert_not_null(quirk_of(plain));
    test_expect_contains(test_string(quirk_of(plain), "message"), "in 1 of 2 scenarios");
    cr_expect_float_eq(test_number(plain, "nodes.quality.1.4.0"), 6, 1e-9);
    const cJSON *corrected = test_call(client, "network.batch", "{%s,\"corrected\":true}", params);
    cr_expect_str_eq(test_print(test_item(corrected, "scenarios.quirks")), "[0,0]");
    cr_expect_float_eq(test_number(corrected, "nodes.quality.0.4.0"), 0, 1e-9);
}
