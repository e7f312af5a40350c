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

static const example examples[] = {
    {AT_P("\"minor_loss\":30" AT_ONE), "400 150 100 30", .is_at_one_only = true},
    {AT_P("\"minor_loss_scale\":0"), .pipe = "400 150 100 0"},
    {TABLE("\"all.minor_loss_scale\",\"links.P.diameter\"", "10,100"), .pipe = "400 100 100 20"},
    {TABLE("\"link\",\"minor_loss\"", "\"P\",7"), .pipe = "400 150 100 7"},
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
