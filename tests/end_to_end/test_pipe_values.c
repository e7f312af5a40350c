// A pipe's plain values, given for a while or in a table, against the file that has them.
#include "tests/support/support.h"

#include <math.h>

// With no tank, each instant is the steady state of the pipe as it then is. `pipe` is the line of P from its length on.
static const char *network(const char *pipe, const char *more)
{
    return test_quote(test_format("[RESERVOIRS]\nR 60\n[JUNCTIONS]\nA 0 5\nB 0 20\n[PIPES]\nMain R A 900 200 110\n"
                                  "P A B %s\n[TIMES]\nDURATION 2\n[OPTIONS]\nUNITS LPS\nACCURACY 1e-6\n%s\n",
                                  pipe, more));
}

static const char original[] = "400 150 100 2";
static const char report[] = "\"report\":{\"fields\":[\"head\",\"demand\",\"headloss\",\"friction_factor\"]}";

typedef struct example {
    const char *request;     // the batch's one scenario
    const char *pipe;        // the file that says the same
    bool is_at_one_only;     // and at the other hours the original does
    const char *both, *file; // further lines for both files, and for that one alone
} example;

static void expect_same(const cJSON *found, const char *scenario, const cJSON *file, int hour, const char *label)
{
    const char *const fields[] = {"nodes.head", "nodes.demand", "links.headloss", "links.friction_factor"};
    for (size_t f = 0; f < sizeof fields / sizeof *fields; f++) {
        const cJSON *a = test_item(found, test_format("%s%s.%d", fields[f], scenario, hour))->child;
        for (const cJSON *b = test_item(file, test_format("%s.%d", fields[f], hour))->child; b;
             a = a->next, b = b->next)
            cr_expect_float_eq(a->valuedouble, b->valuedouble, 1e-4 * fabs(b->valuedouble), // as far as leaks converge
                               "%s: %s at %d:00 is %g, not %g", label, fields[f], hour, a->valuedouble, b->valuedouble);
    }
}

static void check(test_client *client, const char *backend, const example *e)
{
    const char *more = e->both ? e->both : "", *inp = network(original, more);
    const cJSON *unchanged = test_call(client, "network.solve", "{\"inp\":%s,%s}", inp, report);
    const cJSON *edited =
        test_call(client, "network.solve", "{\"inp\":%s,%s}", network(e->pipe, e->file ? e->file : more), report);
    const bool is_table = strstr(e->request, "columns") != NULL;
    const cJSON *batch = test_call(client, "network.batch",
                                   is_table ? "{\"inp\":%s,%s,\"backend\":\"%s\",\"table\":%s}"
                                            : "{\"inp\":%s,%s,\"backend\":\"%s\",\"scenarios\":[%s]}",
                                   inp, report, backend, e->request);
    const cJSON *single =
        is_table ? NULL
                 : test_call(client, "network.solve", "{\"inp\":%s,%s,\"scenario\":%s}", inp, report, e->request);
    cr_expect(!single || !test_item(single, "warnings")->child, "%s: %s", e->request, test_print(single));
    for (int hour = 0; hour <= 2; hour++) {
        const cJSON *file = e->is_at_one_only && hour != 1 ? unchanged : edited;
        expect_same(batch, ".0", file, hour, e->request);
        if (single)
            expect_same(single, "", file, hour, e->request);
    }
}

#define AT_P(fields) "{\"links\":{\"P\":{" fields "}}}"
#define AT_ONE ",\"start\":\"1:00\",\"end\":\"2:00\""
#define TABLE(columns, row) "{\"columns\":[" columns "],\"rows\":[[" row "]]}"

#define LEAK "[LEAKAGE]\nP 20 0.1"

static const example examples[] = {
    {AT_P("\"minor_loss\":30" AT_ONE), "400 150 100 30", .is_at_one_only = true},
    {AT_P("\"minor_loss_scale\":0"), .pipe = "400 150 100 0"},
    {TABLE("\"all.minor_loss_scale\",\"links.P.diameter\"", "10,100"), .pipe = "400 100 100 20"},
    {TABLE("\"link\",\"minor_loss\"", "\"P\",7"), .pipe = "400 150 100 7"},
    {AT_P("\"length\":1000" AT_ONE), "1000 150 100 2", .is_at_one_only = true},
    {AT_P("\"length_scale\":3" AT_ONE), "1200 150 100 2", .is_at_one_only = true, .both = LEAK},
    {"{\"links\":{\"P\":[{\"length\":100},{\"leak_area_scale\":2},{\"length_scale\":2}]}}", "200 150 100 2",
     .both = LEAK, .file = "[LEAKAGE]\nP 40 0.1"},
    {TABLE("\"links.P.length\"", "50"), .pipe = "50 150 100 2"},
    {TABLE("\"links.P.length\"", "50"), "50 150 100 2", .both = LEAK},
    {TABLE("\"links.P.length\",\"link\",\"leak_area\"", "50,\"P\",9"), "50 150 100 2", .file = "[LEAKAGE]\nP 9 0"},
    {TABLE("\"link\",\"length_scale\"", "\"P\",2"), "800 150 100 2", .both = LEAK},
};

static void check_all(test_daemon *daemon, const char *backend)
{
    test_client *client = test_connect(daemon);
    for (size_t i = 0; i < sizeof examples / sizeof *examples; i++)
        check(client, backend, &examples[i]);
    test_daemon_stop(daemon);
}

Test(pipe_values, match_the_edited_file)
{
    check_all(test_daemon_start("--no-gpu"), "cpu");
}

Test(pipe_values, match_the_edited_file_on_the_gpu)
{
    check_all(test_daemon_start(NULL), "gpu");
}

Test(pipe_values, water_age_follows_a_timed_length)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const cJSON *run =
        test_call(test_connect(daemon), "network.solve", "{\"inp\":%s,\"scenario\":%s}",
                  network(original, "QUALITY AGE\nTOLERANCE 1e-5"), AT_P("\"length\":1000,\"start\":\"1:00\""));
    // B takes 20 L/s through P. The travel time is the pipe's volume over that flow.
    const double hours_per_m = M_PI / 4 * 0.15 * 0.15 / 0.02 / 3600;
    for (int hour = 1; hour <= 2; hour++) {
        const cJSON *ages = test_item(run, test_format("nodes.quality.%d", hour));
        cr_expect_float_eq(test_number(ages, "1") - test_number(ages, "0"), (hour == 1 ? 400 : 1000) * hours_per_m,
                           1e-3);
    }
    test_daemon_stop(daemon);
}

Test(pipe_values, a_length_after_a_timed_leak_is_refused)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const cJSON *error = test_call_error(test_connect(daemon), "network.solve", "{\"inp\":%s,\"scenario\":%s}",
                                         network(original, ""), AT_P("\"length\":9,\"leak_area\":1" AT_ONE));
    test_expect_contains(test_string(error, "message"), "pipe 'P' leaks in proportion to its length");
    test_daemon_stop(daemon);
}
