// Every kind of table that cgctl reads, as spreadsheets, historians and people save it.
#include "tests/support/support.h"

#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

// A node may have a name that reads like a summary.
static const char *const line = "[OPTIONS]\nUNITS LPS\n[TIMES]\nDURATION 3:00\n[RESERVOIRS]\nR 50\n[JUNCTIONS]\nA 0 5\n"
                                "12 0 5\nMax 0 10\n[PIPES]\nP R A 1000 150 100\nQ A 12 1000 200 100\n"
                                "S 12 Max 1000 150 100\n";

typedef enum table_kind { SCENARIOS, READINGS, SENSORS, REQUIRED, VALVES, VECTOR } table_kind;

static test_output run_with(test_daemon *daemon, table_kind kind, const char *text)
{
    static const char *const words[][2] = {
        [READINGS] = {"leaks", "--observed"},
        [SENSORS] = {"leaks", "--sensors"},
        [REQUIRED] = {"fireflow", "--required"},
        [VALVES] = {"criticality", "--valves"},
    };
    const char *inp = test_write("line.inp", line), *path = test_write("t.csv", text);
    if (kind == SCENARIOS)
        return test_cgctl(daemon, "batch", inp, path, "--json");
    if (kind != VECTOR)
        return test_cgctl(daemon, words[kind][0], inp, words[kind][1], path, "--json");
    const char *identity = "%%MatrixMarket matrix coordinate real symmetric\n3 3 3\n1 1 1\n2 2 1\n3 3 1\n";
    return test_cgctl(daemon, "submit", test_write("a.mtx", identity), "--rhs", path, "--output", "-");
}

static const char *result_of(test_daemon *daemon, table_kind kind, const char *text)
{
    const test_output run = run_with(daemon, kind, text);
    cr_assert_eq(run.exit_code, 0, "%s\n%s", text, run.err);
    return kind == SCENARIOS || kind == VECTOR ? run.out : test_print(test_item(test_parse(run.out), "table"));
}

// The first file is the clean one.
static void expect_one_result(table_kind kind, const char *const *files, size_t count)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *expected = result_of(daemon, kind, files[0]);
    for (size_t i = 1; i < count; i++)
        cr_expect(strcmp(result_of(daemon, kind, files[i]), expected) == 0, "another result for\n%s", files[i]);
    test_daemon_stop(daemon);
}

Test(tables, titles_units_totals_and_footnotes_make_no_scenarios)
{
    static const char *const files[] = {
        "id,demand_multiplier,node,add_demand,start\nnormal day,,,,\naverage,1.25,,,\nfire,,12,2.5,1:00\n",
        "Trials,,\nExported,2024-03-01\n\nScenario,Demand multiplier,Junction,Add demand (L/s),Start (h)\nnormal day\n"
        "average,125%,,,\nfire,,12,2.5,1\nTotal,1.25,,2.5,\nAverage,1.25,,2.5\n\n* flows from the fire code\n",
        "sep=;\nID;DemandMultiplier;node;add-demand;start;\n;-;;l/s;min\nnormal day;;;;\naverage;1,25\n;;;;\n"
        "fire;;12;2,5;60\nTOTAL:;;;99\nSource: the water works\n",
        ",id,demand_multiplier,node,add_demand,start\n0,normal day,NaN,NaN,nan,NA\n1,average,1.25,,,\n"
        "2,fire,NaN,12.0,2.5,1:00:00 AM\n",
        "| id | demand_multiplier | node | add_demand | start |\n|---|---|---|---|---|\n| normal day | | | | |\n"
        "| average | 1.25 | | | |\n| fire | | 12 | 2.5 | 1:00 |\n",
    };
    expect_one_result(SCENARIOS, files, COUNT(files));
}

Test(tables, a_scenario_may_be_called_total)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_output run = run_with(daemon, SCENARIOS, "id,demand_multiplier\npartial,0.5\ntotal,0\n");
    test_expect_contains(run.out, "\"id\":\"total\"");
    test_expect_contains(run.err, "t.csv:3: note: the row 'total' is taken as a scenario");
    run = run_with(daemon, SCENARIOS, "id,demand_multiplier\na,0.5\nb,1\nTotal,1.5\n");
    cr_expect(!strstr(run.out, "Total"));
    test_expect_contains(run.err, "t.csv:4: note: the row 'Total' is left out");
    test_daemon_stop(daemon);
}

Test(tables, readings_give_one_result_in_every_form_of_time)
{
    static const char *const files[] = {
        "time,A,P\n2024-03-13 23:00,25.5,25\n2024-03-14 00:00,25.4,25.5\n2024-03-14 01:00,25.3,26\n",
        "time;A;P\n13.03.2024 23:00;25,5;25\n14.03.2024 00:00;25,4;25,5\n14.03.2024 01:00;25,3;26\n",
        "time,A,P\n3/14/2024 1:00 AM,25.3,26\n3/14/2024 12:00 AM,25.4,25.5\n3/13/2024 11:00 PM,25.5,25\n",
        "Date,Time,A,P\n13/03/24,23:00,25.5,25\n13/03/24,24:00,25.4,25.5\n14/03/24,01:00:00,25.3,26\n",
        "time,A,P\n13-Mar-24 23:00:00,25.5,25\n14 March 2024 0:00,25.4,25.5\n20240314T010000,25.3,26\n",
        "time,A,P\n2024-03-13T23:00+01:00,25.5,25\n2024-03-14T00:00+0100,25.4,25.5\n2024-03-14T02:00+02,25.3,26\n",
        "timestamp,A,P\n1710370800,25.5,25\n1710374400,25.4,25.5\n1710378000,25.3,26\n",
        "timestamp,A,P\n1710370800000,25.5,25\n1710374400000,25.4,25.5\n1710378000000,25.3,26\n",
        "time,A,P\n45364.958333,25.5,25\n45365,25.4,25.5\n45365.041667,25.3,26\n",
        "time,A,P\n23:00,25.5,25\n0:00,25.4,25.5\n1:00,25.3,26\n",
    };
    expect_one_result(READINGS, files, COUNT(files));
}

Test(tables, readings_give_one_result_in_every_layout)
{
    static const char *const files[] = {
        "time,A,P\n0,25.5,25\n3600,,25.5\n",
        ("Date,2024-03-01\nSite,Upper zone\n\nTime,a (m),P [L/s],Notes\n0,25.5,25\n3600,I/O Timeout,25.5,flushing\n"
         "Average,25.5,25.25\nExported by the historian\n"),
        "time,A,P\nh,m,l/s\n0,25.5,25\n1,#N/A,25.5\n1,-9999,25.5\n",
        "time,A,A Quality,P,P Quality\n0,25.5,Good,25,Good\n3600,0,Bad,25.5,Good\n",
        "DateTime,TagName,Value,Quality\n0,A,25.5,Good\n3600,A,0,Bad\n0,P,25,Good\n3600,P,25.5,Good\n",
        "TagName,DateTime,Value,OPCQuality,Unit\nA,0,25.5,192,m\nA,3600,0,24,m\nP,0,25,192,LPS\nP,3600,25.5,192,LPS\n",
    };
    expect_one_result(READINGS, files, COUNT(files));
}

Test(tables, other_units_are_converted)
{
    const double tolerance = 1e-3; // EPANET's factors have five digits
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *own = result_of(daemon, READINGS, "time,A,P\n0,25.5,25\n");
    const char *other = result_of(daemon, READINGS, "time,A (kPa),P (m³/h)\n0,249.95,90\n");
    cr_expect_float_eq(test_number(test_parse(other), "leak_flow.0"), test_number(test_parse(own), "leak_flow.0"),
                       10 * tolerance);
    const char *required = result_of(daemon, REQUIRED, "node,Required (gpm)\nA,100\n");
    cr_expect_float_eq(test_number(test_parse(required), "required_flow.0"), 6.309, tolerance);
    const char *batch = result_of(daemon, SCENARIOS, "nodes.A.add_demand (m3/h)\n36\n");
    own = result_of(daemon, SCENARIOS, "nodes.A.add_demand\n10\n");
    cr_expect_float_eq(test_number(test_parse(batch), "summary.min_pressure"),
                       test_number(test_parse(own), "summary.min_pressure"), 10 * tolerance);
    test_daemon_stop(daemon);
}

Test(tables, units_are_converted_for_a_network_from_a_pipe)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *const tables[] = {"node,Required (gpm)\nA,100\n", "time,A (kPa),P (m³/h)\n0,249.95,90\n"};
    const char *const commands[] = {"fireflow - --required", "leaks /dev/stdin --observed"};
    for (int i = 0; i < 2; i++) {
        const char *expected = result_of(daemon, i == 0 ? REQUIRED : READINGS, tables[i]);
        const char *script = test_format("cat \"$1\" | \"$0\" %s \"$2\" --json --socket \"$3\"", commands[i]);
        const test_output run = test_run("sh", "-c", script, test_program("cgctl"), test_path("line.inp"),
                                         test_path("t.csv"), daemon->socket_path);
        cr_assert_eq(run.exit_code, 0, "%s", run.err);
        cr_expect_str_eq(test_print(test_item(test_parse(run.out), "table")), expected);
    }
    test_daemon_stop(daemon);
}

Test(tables, day_and_month_in_doubt_need_an_option)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *expected = result_of(daemon, READINGS, "time,A\n2024-03-01 23:00,25.5\n2024-03-02 01:00,25.4\n");
    test_output run = run_with(daemon, READINGS, "time,A\n01/03/2024 23:00,25.5\n02/03/2024 01:00,25.4\n");
    cr_expect_eq(run.exit_code, 2);
    test_expect_contains(run.err, "t.csv:2: the date '01/03/2024 23:00' may have its day or its month first");
    run = test_cgctl(daemon, "leaks", test_path("line.inp"), "--observed", test_path("t.csv"), "--date-order", "dmy",
                     "--json");
    cr_expect_str_eq(test_print(test_item(test_parse(run.out), "table")), expected);
    run = run_with(daemon, READINGS, "time,A\n3/1/2024 0:00,25.5\n3/1/2024 1:00,Bad\n");
    cr_expect_eq(run.exit_code, 0); // within one day, the order does not matter
    test_expect_contains(run.err, "t.csv:3: note: the reading of A, which says 'Bad', is taken as missing");
    test_daemon_stop(daemon);
}

Test(tables, required_flows_are_read_as_saved)
{
    static const char *const files[] = {
        "node,required\nA,1500\nMax,2.5\n",
        "Fire code,,\nBy,the brigade\n,Node ID,Required flow (L/s)\n,A,\"1,500\"\n,Max,2.5\n,Total,\"1,502.5\"\n",
        "place,node,required\nSource Road,A,1500\nTotal garage,Max,2.5\nTotal,,1502.5\n",
        "node;required\n;l/s\nA;1.500\nMax;2,5\n\nFrom the 2024 survey\n",
    };
    expect_one_result(REQUIRED, files, COUNT(files));
}

Test(tables, a_required_flow_may_have_its_unit_beside_it)
{
    static const char *const files[] = {
        "node,required (gpm)\nA,500\n12,40\n",
        "node,required,unit\na,500,gpm\n12.0,40,gal/min\n",
    };
    expect_one_result(REQUIRED, files, COUNT(files));
}

Test(tables, valves_are_read_as_saved)
{
    static const char *const files[] = {
        "link,node\nQ,A\nS,12\n",
        "Valves\nZone\tUpper\n\nValve\tPipe ID\tNode ID\nV1\tQ\tA\nV2\tS\t12\nTotal\t2\n",
    };
    expect_one_result(VALVES, files, COUNT(files));
}

Test(tables, sensors_are_a_list_or_a_column)
{
    static const char *const files[] = {
        "A Max\nflow:P\n",
        "# loggers\nA;Max;\nflow:P\n",
        "Loggers in 2024\nPlace,Sensor\nSource Road,A\nThe mill,Max\nWorks,flow:P\nTotal,3\n",
    };
    expect_one_result(SENSORS, files, COUNT(files));
}

Test(tables, a_vector_is_read_as_saved)
{
    static const char *const files[] = {
        "1500\n-2.5\n3\n",
        "Loads;\n;\nNode;Load (kN)\nA;1.500,0\nB;-2,5\nC;3\nTotal;1.500,5\n",
        ",0\n0,1500\n1,-2.5\n2,3\n",
        "load\n1500 -2.5 3\n",
        "load,remark\n1500,checked\n-2.5,\n3,checked\n",
    };
    expect_one_result(VECTOR, files, COUNT(files));
}

Test(tables, what_is_in_doubt_is_refused_by_name)
{
    static const struct {
        table_kind kind;
        const char *text, *message;
    } faults[] = {
        {READINGS, "time,A (furlongs)\n0,1\n", "t.csv:1: 'furlongs' is no unit that is known for A"},
        {READINGS, "time,P (psi)\n0,1\n", "t.csv:1: P cannot be in psi"},
        {READINGS, "time,A\n0,1\n0.25,1\n", "t.csv:2: the times are less than 1 apart"},
        {READINGS, "time,A\n13/3/2024,1\n3/14/2024,1\n", "t.csv:3: this date does not have its day and month"},
        {READINGS, "time,A\n0,about 3\n", "t.csv:2: the reading of A is not a number"},
        {READINGS, "time,A\n0,２５\n", "t.csv:2: the reading of A is not a number"},
        {REQUIRED, "node,required\nA,\"1,500\"\n", "t.csv:2: the comma in 1,500"},
        {REQUIRED, "node,required\nA,5\nMax 20\n", "t.csv:3: this row has no required"},
        {REQUIRED, "node,required,unit\nA,5,hoses\n", "t.csv:2: 'hoses' is no unit"},
        {SCENARIOS, "node,add_demand (psi)\nA,1\n", "t.csv:1: add_demand cannot be in psi"},
        {VECTOR, "x,y\n5,1\n7,2\n9,3\n", "several values"},
    };
    test_daemon *daemon = test_daemon_start("--no-gpu");
    for (size_t i = 0; i < COUNT(faults); i++) {
        const test_output run = run_with(daemon, faults[i].kind, faults[i].text);
        cr_expect_eq(run.exit_code, 2, "%s", faults[i].text);
        test_expect_contains(run.err, faults[i].message);
    }
    for (table_kind kind = SCENARIOS; kind <= VECTOR; kind++)
        test_expect_contains(run_with(daemon, kind, "PK\3\4\24").err, "save the sheet as CSV");
    test_daemon_stop(daemon);
}
