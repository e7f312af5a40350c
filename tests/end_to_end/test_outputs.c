// What holds for the files of every command: no input is lost, each --output is written, and a failure names its cause.
#include "tests/support/support.h"

#include <sys/stat.h>
#include <unistd.h>

enum { MAX_WORDS = 12 };
typedef const char *command_line[MAX_WORDS];

// Works in the test's folder, with an input of every kind.
static void lay_out_inputs(void)
{
    test_write("tank.inp", test_read(test_source("tests/data/tank.inp"), NULL));
    test_write("wide.json", "{\"id\": \"Wide lane\", \"links\": {\"Lane\": {\"diameter\": 300}}}");
    test_write("rows.csv", "id,demand_multiplier\nlow,0.5\nhigh,2\n");
    test_write("a.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 2\n2 2 4\n");
    test_write("v.txt", "1\n1\n");
    test_write("scene.json", "{\"size\": [1, 1], \"cells\": 16, \"duration\": 0.01}");
    char image[64 * 64 + 14] = "P5\n64 64\n255\n";
    for (int i = 0; i < 64 * 64; i++)
        image[13 + i] = (char)((i / 8 + i / 512) % 2 * 100);
    test_write_bytes("frame.png", image, sizeof image - 1);
    cr_assert_eq(chdir(test_path(".")), 0);
}

static test_output run_line(const test_daemon *daemon, const char *const *words, const char *const *more)
{
    const char *all[2 * MAX_WORDS] = {0};
    size_t count = 0;
    for (; *words; words++)
        all[count++] = *words;
    for (; more && *more; more++)
        all[count++] = *more;
    return test_wait(test_cgctl_spawn(daemon, all, NULL));
}

// There is no daemon, so the refusal comes before any work.
Test(outputs, no_input_is_overwritten_by_any_spelling_of_its_path)
{
    static const struct {
        const char *input;
        command_line words;
    } cases[] = {
        {"wide.json", {"submit", "tank.inp", "--scenario", "wide.json", "--output"}},
        {"wide.json", {"submit", "tank.inp", "--scenario", "wide.json", "--scenario", "scene.json", "--output"}},
        {"wide.json", {"submit", "tank.inp", "--token-file", "wide.json", "--output", "first.csv", "--output"}},
        {"v.txt", {"submit", "a.mtx", "--x0", "v.txt", "--output"}},
        {"v.txt", {"submit", "a.mtx", "--rhs", "v.txt", "--output"}},
        {"a.mtx", {"submit", "a.mtx", "--output"}},
        {"rows.csv", {"batch", "tank.inp", "rows.csv", "--output"}},
        {"rows.csv", {"fireflow", "tank.inp", "--required", "rows.csv", "--output"}},
        {"rows.csv", {"criticality", "tank.inp", "--valves", "rows.csv", "--output"}},
        {"rows.csv", {"leaks", "tank.inp", "--observed", "rows.csv", "--output"}},
        {"rows.csv", {"montecarlo", "rows.csv", "--keep"}},
        {"rows.csv", {"merge", "1.shard", "rows.csv", "--output"}},
        {"frame.png", {"wavelet", "frame.png", "--output"}},
        {"frame.png", {"track", "frame.png", "frame.png", "--overlay"}},
        {"frame.png", {"fluid", "frame.png", "--output"}},
    };
    lay_out_inputs();
    mkdir("sub", 0700);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *input = cases[i].input, *before = test_read(input, NULL);
        const char *soft = test_format("soft%zu-%s", i, input), *hard = test_format("hard%zu-%s", i, input);
        cr_assert(symlink(input, soft) == 0 && link(input, hard) == 0);
        const char *const spellings[] = {input, test_path(input), test_format("sub/../%s", input), soft, hard};
        for (size_t k = 0; k < sizeof spellings / sizeof *spellings; k++) {
            const test_output run = run_line(NULL, cases[i].words, (command_line){spellings[k]});
            cr_expect_eq(run.exit_code, 2, "case %zu: %s", i, run.err);
            test_expect_contains(run.err, "would overwrite the input");
            cr_expect_str_eq(test_read(input, NULL), before);
        }
    }
    cr_expect_neq(access("first.csv", F_OK), 0);
}

Test(outputs, standard_input_and_side_files_are_guarded_too)
{
    lay_out_inputs();
    const command_line piped = {"submit", "tank.inp", "--scenario", "-", "--output", "wide.json"};
    test_expect_contains(test_wait(test_cgctl_spawn(NULL, piped, "wide.json")).err, "would overwrite the input");
    mkdir("frames", 0700);
    const char *const scenes[] = {"frames/flow.pvd", "frames/frame-00002.vti"};
    for (size_t i = 0; i < 2; i++) {
        test_write(scenes[i], test_read("scene.json", NULL));
        test_expect_contains(test_cgctl(NULL, "fluid", scenes[i], "--vtk", "frames").err, "would overwrite the input");
    }
}

Test(outputs, two_outputs_to_one_file_are_refused)
{
    static const command_line lines[] = {
        {"submit", "tank.inp", "--output", "new.csv", "--output", "./new.csv"},
        {"submit", "tank.inp", "--output", "rows.csv", "--output", "link.csv"},
        {"montecarlo", "tank.inp", "--output", "new.csv", "--keep", "./new.csv"},
        {"generate", "10", "--output", "-", "--output", "/dev/stdout"},
        {"track", "frame.png", "frame.png", "--output", "new.png", "--overlay", "new.png"},
    };
    lay_out_inputs();
    cr_assert_eq(symlink("rows.csv", "link.csv"), 0);
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        const test_output run = run_line(NULL, lines[i], NULL);
        cr_expect_eq(run.exit_code, 2);
        test_expect_contains(run.err, "need different files");
    }
}

static const struct {
    command_line words;
    const char *extensions[5];
} writers[] = {
    {{"submit", "tank.inp"}, {"out", "rpt", "csv", "geojson"}},
    {{"submit", "a.mtx"}, {"mtx", "txt"}},
    {{"batch", "tank.inp", "rows.csv"}, {"npy", "csv", "jsonl"}},
    {{"fireflow", "tank.inp"}, {"csv", "geojson"}},
    {{"generate", "3000"}, {"inp", "txt"}},
    {{"wavelet", "frame.png", "--levels", "2"}, {"npy", "png"}},
    {{"track", "frame.png", "frame.png", "--levels", "1"}, {"csv", "png"}},
    {{"fluid", "scene.json", "--frames", "2"}, {"gif", "png"}},
};

// The statistic makes .out and .rpt reduce the series, which the other formats must still get whole.
Test(outputs, each_of_several_is_what_it_would_be_alone)
{
    lay_out_inputs();
    test_write("tank.inp", test_format("%s[TIMES]\nSTATISTIC RANGE\n", test_read("tank.inp", NULL)));
    test_daemon *daemon = test_daemon_start("--no-gpu");
    for (size_t i = 0; i < sizeof writers / sizeof *writers; i++) {
        command_line outputs = {0};
        for (size_t k = 0; writers[i].extensions[k]; k++) {
            outputs[2 * k] = "--output";
            outputs[2 * k + 1] = test_format("together.%s", writers[i].extensions[k]);
        }
        const test_output run = run_line(daemon, writers[i].words, outputs);
        cr_assert_eq(run.exit_code, 0, "%s", run.err);
        for (size_t k = 0; writers[i].extensions[k]; k++) {
            const char *alone = test_format("alone.%s", writers[i].extensions[k]);
            run_line(daemon, writers[i].words, (command_line){"--output", alone});
            cr_expect_eq(test_run("cmp", alone, outputs[2 * k + 1]).exit_code, 0, "%s %s", writers[i].words[0], alone);
        }
    }
    test_daemon_stop(daemon);
}

Test(outputs, a_full_disk_is_named_and_no_older_file_is_replaced)
{
    lay_out_inputs();
    test_daemon *daemon = test_daemon_start("--no-gpu");
    for (size_t i = 0; i < sizeof writers / sizeof *writers; i++) {
        const char *older = test_write(test_format("older.%s", writers[i].extensions[0]), "older");
        for (const char *const *extension = writers[i].extensions; *extension; extension++) {
            const char *full = test_format("full%zu.%s", i, *extension);
            cr_assert_eq(symlink("/dev/full", full), 0);
            const test_output run =
                run_line(daemon, writers[i].words, (command_line){"--output", full, "--output", older});
            cr_expect_eq(run.exit_code, 2);
            test_expect_contains(run.err, test_format("%s: No space left on device", full));
            cr_expect_str_eq(test_read(older, NULL), "older");
        }
    }
    test_daemon_stop(daemon);
    test_output run = test_run("sh", "-c", "\"$0\" generate 3000 > /dev/full", test_program("cgctl"));
    test_expect_contains(run.err, "standard output: No space left on device");
    run = test_run("sh", "-c", "ulimit -f 8; \"$0\" generate 3000 --output older.inp", test_program("cgctl"));
    test_expect_contains(run.err, "older.inp: File too large");
    cr_expect_str_eq(test_read("older.inp", NULL), "older");
}

Test(outputs, an_option_that_loses_a_value_says_so)
{
    const test_output run = test_cgctl(NULL, "generate", "5", "--seed", "2", "--seed", "3");
    cr_expect_str_eq(run.out, test_cgctl(NULL, "generate", "5", "--seed", "3").out);
    test_expect_contains(run.err, "--seed is given more than once: '3' is used, and '2' is not");
    cr_expect_str_empty(test_cgctl(NULL, "generate", "5", "--seed", "3", "--seed", "3").err);
}

static void expect_in_order(const char *text, const char *const *parts)
{
    for (const char *at = text; *parts; parts++) {
        at = strstr(at, *parts);
        cr_assert_not_null(at, "'%s' is missing or too early in %s", *parts, text);
    }
}

// The file is in Latin-1, which is only worth a note, and the scenario leaves a junction above the water.
static void lay_out_troubled_run(void)
{
    lay_out_inputs();
    test_write("tank.inp", test_format("%s[JUNCTIONS]\nCaf\xe9 0 0\n[PIPES]\nSpur Mill Caf\xe9 10 100 100\n",
                                       test_read("tank.inp", NULL)));
    test_write("dry.json",
               "{\"id\": \"Dry day\", \"demand_multiplier\": 20, \"links\": {\"Lane\": {\"diameter\": 150}}}");
}

Test(outputs, a_run_names_its_scenario_and_leads_with_its_gravest_warning)
{
    lay_out_troubled_run();
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const test_output run =
        test_cgctl(daemon, "submit", "tank.inp", "--scenario", test_path("dry.json"), "--output=r.rpt",
                   "--output=r.json", "--output=r.geojson", "--output=r.csv", "--output=r.out");
    test_daemon_stop(daemon);
    expect_in_order(run.out, (command_line){"Scenario    Dry day (dry.json)", "Warning", "Pressure", "r.rpt", "r.out"});
    expect_in_order(test_read("r.rpt", NULL),
                    (command_line){"Scenario: Dry day (dry.json)", "negative_pressure", "encoding", "Pressure"});
    const command_line members = {"\"scenario_file\":\"dry.json\",\"scenario_id\":\"Dry day\"", "negative_pressure",
                                  "encoding", "\"pressure\""};
    expect_in_order(test_read("r.json", NULL), members);
    expect_in_order(test_read("r.geojson", NULL), members);
    expect_in_order(test_read("r.csv", NULL),
                    (command_line){"status,scenario_file,scenario_id,warnings\n", ",dry.json,\"Dry day\",",
                                   "negative_pressure", " encoding\"\n"});
    const char *title = test_read("r.out", NULL) + 60; // after 15 integers, in lines of 80 bytes
    cr_expect_str_eq(title, "A tank drains through two pipes");
    cr_expect_str_eq(title + 80, "Scenario: Dry day (dry.json)");
    expect_in_order(title + 160, (command_line){"Warnings: ", "negative_pressure"});
}

Test(outputs, a_batch_and_its_merged_shards_name_the_base_scenario)
{
    lay_out_troubled_run();
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const command_line batch = {"batch", "tank.inp", "rows.csv", "--scenario", "dry.json", "--backend", "cpu"};
    run_line(daemon, batch, (command_line){"--shard=1/2", "--output=1.shard"});
    run_line(daemon, batch, (command_line){"--shard=2/2", "--output=2.shard"});
    const command_line merge = {"merge", "1.shard", "2.shard"};
    for (int merges = 0; merges < 2; merges++) {
        const test_output run =
            run_line(daemon, merges ? merge : batch, (command_line){"--output=b.csv", "--output=b.jsonl"});
        expect_in_order(run.out, (command_line){"Scenario    Dry day (dry.json)", "Warning", "Pressure"});
        expect_in_order(test_read("b.csv", NULL),
                        (command_line){",scenario_file,scenario_id\n", ",dry.json,\"Dry day\"\n"});
        test_expect_contains(test_read("b.jsonl", NULL), "\"id\":\"high\",\"scenario_file\":\"dry.json\"");
        cr_assert(unlink("b.csv") == 0 && unlink("b.jsonl") == 0);
    }
    test_expect_contains(run_line(daemon, batch, (command_line){"--json"}).err, "cgctl: warning: ");
    test_daemon_stop(daemon);
}

Test(outputs, a_study_and_its_merged_shards_name_the_scenario_and_lead_with_the_warnings)
{
    lay_out_troubled_run();
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const command_line study = {"fireflow",  "tank.inp",    "--scenario=dry.json", "--backend=cpu",
                                "--at=3:00", "--corrected", "--required=5"};
    run_line(daemon, study, (command_line){"--shard=1/2", "--output=1.shard"});
    run_line(daemon, study, (command_line){"--shard=2/2", "--output=2.shard"});
    const command_line merge = {"merge", "1.shard", "2.shard"};
    for (int merges = 0; merges < 2; merges++) {
        const test_output run =
            run_line(daemon, merges ? merge : study, (command_line){"--output=s.csv", "--output=s.geojson"});
        expect_in_order(run.out, (command_line){"Scenario    Dry day (dry.json), with EPANET's faults corrected",
                                                "Warning", "Demand", "s.csv", "s.geojson"});
        expect_in_order(test_read("s.csv", NULL),
                        (command_line){",scenario_file,scenario_id,corrected,warnings\n", "dry.json", "tank_empty"});
        expect_in_order(test_read("s.geojson", NULL),
                        (command_line){"Dry day (dry.json)", "tank_empty", "encoding", "\"marked\":\"Fails"});
        cr_assert(unlink("s.csv") == 0 && unlink("s.geojson") == 0);
    }
    test_daemon_stop(daemon);
}
