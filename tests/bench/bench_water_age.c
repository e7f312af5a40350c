// 24 hours of water age with every demand drawn within 20%, against one EPANET core. Both sides find the highest age at
// a consumer. EPANET keeps its solvers open and moves the water as it goes; our time is a whole request at the client,
// with the table of demands sent through the socket.
#include "base/clock.h"
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/cli/selection.h"
#include "client/formats/input/input.h"
#include "proto/array.h"
#include "tests/bench/epanet.h"
#include "tests/bench/harness.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// The toolkit's codes.
enum { NODE_COUNT = 0, TANK_COUNT = 1, DURATION = 0, AGE = 2, DEMAND = 9, QUALITY = 12, FRESH_FLOWS = 10 };
enum { HOUR_S = 3600, DAY_S = 24 * HOUR_S, MOST_CATEGORIES = 8, PEER_US = 500000 };

typedef struct work {
    const char *name;
    int gpu_count, one_core_count;
} work;

static const work works[] = {{"net3", 33792, 512}, {"c-town", 16896, 64}, {"net6", 2112, 8}};

typedef struct trial {
    epanet toolkit;
    epanet_project *project;
    int node_count, junction_count;
    double *bases;  // [junction_count * MOST_CATEGORIES] the file's demands
    double *scales; // [scenarios * junction_count]
    double *values; // [2 * node_count] workspace
    double *ages_h; // [node_count] at the end of the first scenario
    cg_input file;
} trial;

static void open_trial(trial *t, const char *path, int scenario_count)
{
    const epanet *en = &t->toolkit;
    int tank_count = 0;
    t->project = epanet_open(en, path);
    en->getcount(t->project, NODE_COUNT, &t->node_count);
    en->getcount(t->project, TANK_COUNT, &tank_count);
    en->settimeparam(t->project, DURATION, DAY_S);
    epanet_check(en->setqualtype(t->project, AGE, "", "", ""), "follow the water's age");
    t->junction_count = t->node_count - tank_count;
    const size_t scale_count = (size_t)scenario_count * (size_t)t->junction_count;
    t->bases = calloc((size_t)t->junction_count * MOST_CATEGORIES, sizeof(double));
    t->scales = calloc(scale_count, sizeof(double));
    t->values = calloc(2 * (size_t)t->node_count, sizeof(double));
    t->ages_h = calloc((size_t)t->node_count, sizeof(double));
    cg_error err;
    if (!t->bases || !t->scales || !t->values || !t->ages_h || cg_input_read(&t->file, path, &err) != CG_OK)
        bench_die("cannot hold %s and its scenarios", path);
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < scale_count; i++)
        t->scales[i] = 0.8 + 0.4 * erand48(seed);
    for (int i = 0, count = 0; i < t->junction_count; i++) {
        en->getnumdemands(t->project, i + 1, &count);
        for (int c = 0; c < count && c < MOST_CATEGORIES; c++)
            en->getbasedemand(t->project, i + 1, c + 1, &t->bases[i * MOST_CATEGORIES + c]);
    }
    epanet_check(en->openH(t->project), "analyse the network");
    epanet_check(en->openQ(t->project), "set up water quality");
}

static void close_trial(trial *t)
{
    t->toolkit.closeQ(t->project);
    t->toolkit.closeH(t->project);
    epanet_close(&t->toolkit, t->project);
    cg_input_release(&t->file);
    free(t->bases);
    free(t->scales);
    free(t->values);
    free(t->ages_h);
}

// Returns the highest age, and leaves the last ages at the start of t->values.
static double run_peer(trial *t, int scenario)
{
    const epanet *en = &t->toolkit;
    const double *scales = t->scales + (size_t)scenario * (size_t)t->junction_count;
    double highest_h = 0, *demands = t->values + t->node_count;
    for (int i = 0; i < t->junction_count * MOST_CATEGORIES; i++)
        if (t->bases[i] != 0)
            en->setbasedemand(t->project, i / MOST_CATEGORIES + 1, i % MOST_CATEGORIES + 1,
                              t->bases[i] * scales[i / MOST_CATEGORIES]);
    epanet_check(en->initH(t->project, FRESH_FLOWS), "start the hydraulics");
    epanet_check(en->initQ(t->project, 0), "start water quality");
    for (long step_s = 1, time_s = 0, quality_step_s = 0; step_s > 0;) {
        epanet_check(en->runH(t->project, &time_s), "solve a step");
        epanet_check(en->runQ(t->project, &time_s), "take the flows for water quality");
        if (time_s % HOUR_S == 0) {
            en->getnodevalues(t->project, QUALITY, t->values);
            en->getnodevalues(t->project, DEMAND, demands);
            for (int i = 0; i < t->junction_count; i++)
                highest_h = demands[i] > 0 && t->values[i] > highest_h ? t->values[i] : highest_h;
        }
        epanet_check(en->nextH(t->project, &step_s), "advance the hydraulics");
        epanet_check(en->nextQ(t->project, &quality_step_s), "advance water quality");
    }
    return highest_h;
}

static double time_peer_us(trial *t, int most)
{
    run_peer(t, 0);
    memcpy(t->ages_h, t->values, (size_t)t->node_count * sizeof(double));
    int count = 0;
    const double start_us = cg_clock_us();
    while (count < 3 || (count < most && cg_clock_us() - start_us < PEER_US))
        run_peer(t, count++);
    return (cg_clock_us() - start_us) / count;
}

static cg_writer *begin(bench_daemon *daemon, const trial *t, const char *backend, int count)
{
    cg_writer *params = cg_client_begin_request(&daemon->client, "network.batch");
    cg_write_file(params, "inp", t->file.bytes, t->file.size_bytes);
    cg_write_bool(params, "binary", true);
    cg_write_string(params, "backend", backend);
    cg_write_string(params, "quality_type", "age");
    cg_write_int(params, "duration", DAY_S);
    cg_write_object(params, "table");
    cg_write_list(params, "columns");
    cg_write_object(params, NULL);
    cg_write_string(params, "name", "all.demand_scale");
    cg_write_array(params, "values", CG_F64, t->scales, (cg_shape){2, {(size_t)count, (size_t)t->junction_count}});
    cg_write_end(params);
    cg_write_end(params);
    cg_write_end(params);
    return params;
}

// Junctions without flow follow rounding errors, in EPANET too, so a few may differ.
static void check_ages(bench_daemon *daemon, trial *t, const char *backend)
{
    cg_writer *params = begin(daemon, t, backend, 1);
    cg_write_object(params, "report");
    cg_write_name_list(params, "nodes", "all");
    cg_write_name_list(params, "fields", "quality");
    cg_write_string(params, "times", "end");
    cg_write_end(params);
    cg_reply reply = bench_call(daemon, NULL);
    cg_array ages;
    cg_error err;
    if (cg_array_open(cg_json_at(reply.json, "nodes.quality"), reply.payload, "quality", &ages, &err) != CG_OK ||
        ages.count != (size_t)t->node_count || cg_array_to_doubles(&ages, "quality", t->values, &err) != CG_OK)
        bench_die("the reply has no age for each node");
    cg_reply_release(&reply);
    int wrong_count = 0;
    for (int i = 0; i < t->node_count; i++)
        wrong_count += !(fabs(t->values[i] - t->ages_h[i]) <= 0.01 * 24);
    if (wrong_count > t->node_count / 100 + 1)
        bench_die("%d of %d ages differ from EPANET's on the %s", wrong_count, t->node_count, backend);
}

static void time_ours(bench_daemon *daemon, trial *t, const char *backend, int count, double peer_us)
{
    double best_us = INFINITY, solve_us = 0;
    check_ages(daemon, t, backend);
    for (int repeat = 0; repeat < 2; repeat++) {
        const double start_us = cg_clock_us();
        begin(daemon, t, backend, count);
        cg_reply reply = bench_call(daemon, NULL);
        best_us = fmin(best_us, cg_clock_us() - start_us);
        solve_us = cg_member_number(cg_json_at(reply.json, "timing"), "solve");
        cg_reply_release(&reply);
    }
    printf("  %-8s %6d scenarios in %6.3f s (solving %.3f): %8.1f us each, %6.1f times EPANET\n",
           strcmp(backend, "cpu") == 0 ? "one core" : backend, count, best_us / 1e6, solve_us / 1e6, best_us / count,
           peer_us * count / best_us);
    fflush(stdout);
}

// A name on the command line picks one network. "cpu" or "gpu" may follow, to time that alone.
int main(int argc, char **argv)
{
    trial t = {0};
    bench_daemon all, one;
    if (!epanet_load(&t.toolkit))
        return 0;
    const char *only = argc > 2 ? argv[2] : "";
    bench_daemon_start(&one, (const char *const[]){"--threads", "1", "--no-gpu", NULL});
    bench_daemon_start(&all, strcmp(only, "cpu") == 0 ? (const char *const[]){"--no-gpu", NULL} : NULL);
    const bool has_gpu = bench_print_hardware(&all);
    for (const work *w = works; w < works + sizeof works / sizeof *works; w++) {
        char name[64], path[PATH_MAX];
        snprintf(name, sizeof name, "networks/%s.inp", w->name);
        if ((argc > 1 && strcmp(argv[1], "all") != 0 && strcmp(argv[1], w->name) != 0) || !bench_find_data(name, path))
            continue;
        open_trial(&t, path, w->gpu_count);
        const double peer_us = time_peer_us(&t, w->gpu_count);
        printf("%s: EPANET takes %.2f ms a scenario\n", w->name, peer_us / 1000);
        if (has_gpu)
            time_ours(&all, &t, "gpu", w->gpu_count, peer_us);
        if (strcmp(only, "gpu") != 0)
            time_ours(&one, &t, "cpu", w->one_core_count, peer_us);
        close_trial(&t);
    }
    bench_daemon_stop(&all);
    bench_daemon_stop(&one);
    return 0;
}
