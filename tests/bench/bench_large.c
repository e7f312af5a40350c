// One steady town, loaded, against EPANET with its file read and its equations ordered; and how memory grows.
// Arguments name other sizes: the first is compared with EPANET, whose ordering takes time as the square of the size.
#include "base/clock.h"
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "proto/array.h"
#include "tests/bench/epanet.h"
#include "tests/bench/harness.h"
#include "water/model/generate.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROUNDS = 3, SMALL = 100000, EPANET_HEAD = 10, EPANET_FRESH_FLOWS = 10, EPANET_SECONDS = 300 };
static const double head_tolerance_m = 0.01;

typedef struct town {
    int junction_count;
    char *text;
    size_t size_bytes;
    char handle[80];
    double load_us, solve_us; // the latter on the fastest backend
    double *head_m;           // [junction_count], from the same
    double peer_load_us;
} town;

static cg_reply solve(bench_daemon *daemon, const town *t, const char *backend, const char *method, const char *report)
{
    cg_writer *params = cg_client_begin_request(&daemon->client, "network.solve");
    cg_write_string(params, "handle", t->handle);
    cg_write_string(params, "backend", backend);
    cg_write_string(params, "method", method);
    cg_write_bool(params, "binary", true);
    cg_write_raw(params, "report", report, strlen(report));
    cg_reply reply = bench_call(daemon, NULL);
    if (daemon->client.not_converged)
        bench_die("%d junctions did not converge on %s", t->junction_count, backend);
    return reply;
}

static double number_at(const cg_reply *reply, const char *path)
{
    return cJSON_GetNumberValue(cg_json_at(reply->json, path));
}

// The round trip for the summary, which checks every junction and link. Like EPANET's, it returns no values.
static double time_ours_us(bench_daemon *daemon, const town *t, const char *backend, const char *method, int rounds)
{
    double samples_us[ROUNDS];
    cg_reply reply = {0};
    for (int round = 0; round < rounds; round++) {
        cg_reply_release(&reply);
        const double start_us = cg_clock_us();
        reply = solve(daemon, t, backend, method, "{\"fields\":[],\"times\":[]}");
        samples_us[round] = cg_clock_us() - start_us;
    }
    const double median_us = bench_median(samples_us, (size_t)rounds);
    printf(
        "  %s, %-6s %8s for %.0f trials (ms: set-up %.0f, upload %.0f, solve %.0f, download %.0f); off by %.1g L/s\n",
        backend, method, cg_elapsed_text(median_us).text, number_at(&reply, "summary.trials"),
        number_at(&reply, "timing.setup") / 1e3, number_at(&reply, "timing.upload") / 1e3,
        number_at(&reply, "timing.solve") / 1e3, number_at(&reply, "timing.download") / 1e3,
        number_at(&reply, "checks.mass_imbalance.value"));
    fflush(stdout);
    cg_reply_release(&reply);
    return median_us;
}

static void fetch_heads(bench_daemon *daemon, town *t, const char *backend)
{
    const double start_us = cg_clock_us();
    cg_reply reply = solve(daemon, t, backend, "direct", "{\"fields\":[\"head\"]}");
    printf("  %s, with every head and ID returned: %s\n", backend, cg_elapsed_text(cg_clock_us() - start_us).text);
    cg_array heads;
    cg_error err;
    t->head_m = calloc(2 * (size_t)t->junction_count, sizeof *t->head_m); // the reservoirs follow
    if (!t->head_m || cg_array_open(cg_json_at(reply.json, "nodes.head"), reply.payload, "head", &heads, &err) ||
        cg_array_to_doubles(&heads, "head", t->head_m, &err))
        bench_die("cannot read the heads");
    cg_reply_release(&reply);
}

static void load(bench_daemon *daemon, town *t)
{
    const double start_us = cg_clock_us();
    cg_writer *params = cg_client_begin_request(&daemon->client, "network.load");
    cg_write_file(params, "inp", t->text, t->size_bytes);
    cg_write_raw(params, "include", "[]", 2);
    cg_reply reply = bench_call(daemon, NULL);
    t->load_us = cg_clock_us() - start_us;
    snprintf(t->handle, sizeof t->handle, "%s", cg_member_string(reply.json, "handle"));
    cg_reply_release(&reply);
}

static void run_ours(town *t)
{
    bench_daemon daemon;
    bench_daemon_start(&daemon, NULL);
    const bool is_real = bench_print_hardware(&daemon);
    bench_reset_peak(daemon.pid);
    const double idle_mb = bench_peak_mb(daemon.pid);
    load(&daemon, t);
    printf("%s junctions: loaded in %s\n", cg_count_text(t->junction_count).text, cg_elapsed_text(t->load_us).text);
    t->solve_us = time_ours_us(&daemon, t, "cpu", "direct", 1);
    printf("  The daemon's peak grew by %.0f bytes a junction\n",
           (bench_peak_mb(daemon.pid) - idle_mb) * 1048576 / t->junction_count);
    if (is_real) {
        t->solve_us = time_ours_us(&daemon, t, "gpu", "direct", ROUNDS);
        time_ours_us(&daemon, t, "gpu", "cg", 1);
    }
    fetch_heads(&daemon, t, is_real ? "gpu" : "cpu");
    bench_daemon_stop(&daemon);
}

static void expect_same_heads(const epanet *toolkit, epanet_project *project, const town *t)
{
    double worst_m = 0;
    for (int i = 0; i < t->junction_count; i++) {
        double head_m = NAN;
        epanet_check(toolkit->getnodevalue(project, i + 1, EPANET_HEAD, &head_m), "reading a head");
        if (!(fabs(head_m - t->head_m[i]) <= head_tolerance_m))
            bench_die("junction %d has a head of %g m, and %g m in EPANET", i + 1, t->head_m[i], head_m);
        worst_m = fmax(worst_m, fabs(head_m - t->head_m[i]));
    }
    printf("Heads are within %.1g m of EPANET's\n", worst_m);
}

static epanet_project *open_peer(const epanet *toolkit, town *t)
{
    char path[] = "/tmp/cgd-bench-XXXXXX.inp";
    const int descriptor = mkstemps(path, (int)strlen(".inp"));
    if (descriptor < 0 || write(descriptor, t->text, t->size_bytes) != (ssize_t)t->size_bytes || close(descriptor) != 0)
        bench_die("cannot write a temporary file");
    printf("EPANET has %d s for %s junctions\n", EPANET_SECONDS, cg_count_text(t->junction_count).text);
    fflush(stdout);
    alarm(EPANET_SECONDS);
    const double start_us = cg_clock_us();
    epanet_project *project = epanet_open(toolkit, path);
    unlink(path);
    epanet_check(toolkit->openH(project), "ordering");
    alarm(0);
    t->peer_load_us = cg_clock_us() - start_us;
    printf("EPANET read and ordered them in %s\n", cg_elapsed_text(t->peer_load_us).text);
    fflush(stdout);
    return project;
}

static void compare(const epanet *toolkit, epanet_project *project, const town *t)
{
    double samples_us[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        const double start_us = cg_clock_us();
        long time_s = 0;
        epanet_check(toolkit->initH(project, EPANET_FRESH_FLOWS), "starting");
        epanet_check(toolkit->runH(project, &time_s), "solving");
        samples_us[round] = cg_clock_us() - start_us;
    }
    expect_same_heads(toolkit, project, t);
    const double solve_us = bench_median(samples_us, ROUNDS);
    bench_print_ratio("Solving, loaded and ordered", t->solve_us, "EPANET", solve_us);
    bench_print_ratio("Loading and solving", t->load_us + t->solve_us, "EPANET", t->peer_load_us + solve_us);
    toolkit->closeH(project);
    epanet_close(toolkit, project);
}

static void run(int junction_count, const epanet *toolkit)
{
    town t = {.junction_count = junction_count};
    const cg_generate_options options = cg_generate_defaults(junction_count, 1);
    cg_error err;
    if (cg_generate_inp(&options, &t.text, &t.size_bytes, &err) != CG_OK)
        bench_die("%s", err.message);
    epanet_project *project = toolkit ? open_peer(toolkit, &t) : NULL;
    run_ours(&t);
    if (toolkit)
        compare(toolkit, project, &t);
    free(t.text);
    free(t.head_m);
}

int main(int argc, char **argv)
{
    epanet toolkit;
    const epanet *peer = epanet_load(&toolkit) ? &toolkit : NULL;
    if (argc < 2)
        run(SMALL, peer);
    for (int i = argc - 1; i > 1; i--)
        run((int)strtol(argv[i], NULL, 10), NULL);
    run(argc < 2 ? CG_GENERATE_MAX_JUNCTIONS : (int)strtol(argv[1], NULL, 10), peer);
    return EXIT_SUCCESS;
}
