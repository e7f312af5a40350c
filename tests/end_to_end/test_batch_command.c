// What `cgctl batch` reads, prints and writes.
#include "tests/support/support.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

static const char *tank(void)
{
    return test_source("tests/data/tank.inp");
}

static test_output batch(test_daemon *daemon, const char *name, const char *text)
{
    return test_cgctl(daemon, "batch", tank(), test_write(name, text), "--json");
}

static const cJSON *line_of(const char *text, int number)
{
    while (--number > 0)
        text += strcspn(text, "\n") + 1;
    return test_parse(test_format("%.*s", (int)strcspn(text, "\n"), text));
}

static const char lines[] = "{\"id\":\"a; \\\"b\\\"\",\"nodes\":{\"Mill\":{\"add_demand\":1.5}}}\n\n"
                            "{\"links\":{\"Lane\":{\"status\":\"closed\"}}}\n";

Test(batch_command, json_has_a_network_result_for_each_scenario)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_output run = batch(daemon, "s.jsonl", lines);
    cr_assert_eq(run.exit_code, 0, "%s", run.err);
    const cJSON *second = line_of(run.out, 2);
    const char *scenario = test_write("one.json", "{\"links\":\n{\"Lane\":{\"status\":\"closed\"}}}");
    const cJSON *single = test_parse(test_cgctl(daemon, "submit", tank(), "--scenario", scenario, "--json").out);
    const char *same[] = {"status",       "times",           "units",          "nodes.id",       "links.id",
                          "links.status", "warnings.0.code", "warnings.0.ids", "nodes.head.0.1", "backend"};
    for (size_t i = 0; i < sizeof same / sizeof *same; i++)
        cr_expect_str_eq(test_print(test_item(second, same[i])), test_print(test_item(single, same[i])));
    cr_expect_float_eq(test_number(second, "nodes.pressure.2.0"), test_number(single, "nodes.pressure.2.0"), 1e-6);
    cr_expect_eq(test_number(second, "id"), 1);
    cr_expect_str_eq(test_string(line_of(run.out, 1), "id"), "a; \"b\"");

    run = test_cgctl(daemon, "batch", tank(), test_path("s.jsonl"));
    test_expect_contains(run.out, "2 scenarios of 3:00: 1 solved, 1 with junctions cut off");
    const char *stiff = test_write("stiff.inp", test_format("%s[OPTIONS]\nTRIALS 1\n", test_read(tank(), NULL)));
    cr_expect_eq(test_cgctl(daemon, "batch", stiff, test_path("s.jsonl")).exit_code, 1);
    test_daemon_stop(daemon);
}

Test(batch_command, a_csv_file_is_read_however_a_spreadsheet_saved_it)
{
    static const char *const tables[] = {
        "id,node,add_demand,link,status\n\"a; \"\"b\"\"\",Mill,1.5\n,,,Lane,closed",
        "\xef\xbb\xbfMy trials;;\r\n\r\nID; Add demand;Node;links.Lane.Status;Notes;\r\n\"a; \"\"b\"\"\";1,500;Mill;;"
        "\"two\r\nlines\"\r\n;;;;\r\n;;;CLOSED;;\r\n",
        "sep=\t\r\tid\tnodes.Mill.add_demand\tlinks.Lane.status\r0\ta; \"b\"\t1,5\r1\t\t\t0\r",
    };
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *expected = batch(daemon, "s.jsonl", lines).out;
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        test_output run = batch(daemon, "s.csv", tables[i]);
        cr_expect_str_eq(run.out, expected, "table %zu: %s", i, run.err);
    }
    test_daemon_stop(daemon);
}

Test(batch_command, an_error_names_its_file_and_line)
{
    static const char *const cases[][3] = {
        {"s.jsonl", "{}\n\n{\"nodes\":{\"Mil\":{}}}\n", "s.jsonl:3: nodes.Mil: it names the unknown node"},
        {"s.jsonl", "{}\n{\"id\":1,}\n", "s.jsonl:2: this is not valid JSON"},
        {"s.jsonl", "\n", "s.jsonl: the file holds no scenarios"},
        {"s.csv", "# trials\nid,demand_multiplyer\na,1\n", "s.csv:2: column 'demand_multiplyer'"},
        {"s.csv", "id,link,status\n\na,Lane,shut\n", "s.csv:3: scenario 'a': column 'status'"},
        {"s.csv", "node,add_demand\nMill,1,5\n", "s.csv:2: the row has 3 cells"},
        {"s.csv", "node,add_demand\nMill,\"1,500\"\n", "s.csv:2: the comma in 1,500"},
        {"s.csv", "node,add_demand\n\"Mill,1\n", "s.csv:2: a quote"},
    };
    test_daemon *daemon = test_daemon_start("--no-gpu");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_output run = batch(daemon, cases[i][0], cases[i][1]);
        cr_expect_eq(run.exit_code, 2);
        cr_expect_str_empty(run.out);
        test_expect_contains(run.err, cases[i][2]);
    }
    test_output run = test_cgctl(daemon, "submit", tank(), "--scenario", test_write("one.json", "{\"nodes\":3}"));
    test_expect_contains(run.err, "one.json: scenario: nodes must be an object");
    test_daemon_stop(daemon);
}

static const char *long_file(int count, const char *last_row)
{
    FILE *file = fopen(test_path("long.csv"), "w");
    fputs("node,add_demand\n", file);
    for (int i = 0; i < count; i++)
        fprintf(file, "Mill,%g\n", i / 1024.0);
    fputs(last_row, file);
    fclose(file);
    return test_path("long.csv");
}

Test(batch_command, a_file_beyond_the_message_limit_goes_in_parts)
{
    enum { COUNT = 30000, HEADER_BYTES = 192 };
    test_daemon *daemon = test_daemon_start("--no-gpu", "--limit", "message_bytes=64K");
    const char *array = test_path("out.npy");
    test_output run = test_cgctl(daemon, "batch", tank(), long_file(COUNT, "Mil,1\n"), "--json");
    test_expect_contains(run.err, "long.csv:30002: ");
    cr_expect_str_empty(run.out);

    run = test_cgctl(daemon, "batch", tank(), long_file(COUNT, ""), "--duration", "0", "--nodes", "Mill", "--links",
                     "Main", "--fields", "demand,status", "--single", "--output", array);
    cr_assert_eq(run.exit_code, 0, "%s", run.err);
    size_t size_bytes = 0;
    const char *bytes = test_read(array, &size_bytes);
    test_expect_contains(bytes + 10, "'descr': '<f4', 'fortran_order': False, 'shape': (30000, 1, 2)");
    cr_assert_eq(size_bytes, HEADER_BYTES + sizeof(float) * 2 * COUNT);
    int wrong = 0;
    for (size_t i = 0; i < COUNT; i++) {
        float row[2];
        memcpy(row, bytes + HEADER_BYTES + i * sizeof row, sizeof row);
        wrong += !(fabs(row[0] - 4 - (double)i / 1024) < 1e-4) || row[1] != 0;
    }
    cr_expect_eq(wrong, 0);
    test_daemon_stop(daemon);
}

Test(batch_command, csv_output_has_a_row_for_each_scenario_and_time)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *path = test_path("out.csv"), *scenarios = test_write("s.jsonl", lines);
    test_cgctl(daemon, "batch", tank(), scenarios, "--output", path);
    test_expect_contains(test_read(path, NULL), "id,verdict,min_pressure,min_pressure_node,");
    test_expect_contains(test_read(path, NULL), "\n1,cut_off,");
    test_cgctl(daemon, "batch", tank(), scenarios, "--links", "Main", "--fields", "status", "--output", path);
    test_expect_contains(test_read(path, NULL), ",time,links.Main.status\n\"a; \"\"b\"\"\",solved,");
    test_expect_contains(test_read(path, NULL), ",10800,open\n1,cut_off,");
    test_daemon_stop(daemon);
}
