// Injections that share their hydraulics, against one EPANET core that also solves those once; then the placing of
// sensors. Both sides watch five sensors. EPANET runs each event to the end at the file's TOLERANCE, and ours also sum
// the water consumed. Our time is a whole request at the client, with the hydraulics and the plan.
#include "base/clock.h"
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/cli/selection.h"
#include "client/formats/input/input.h"
#include "tests/bench/epanet.h"
#include "tests/bench/harness.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// The toolkit's codes.
enum { NODE_COUNT = 0, DURATION = 0, TOLERANCE = 2, CHEMICAL = 1, MASS_SOURCE = 1 };
enum { SOURCE_STRENGTH = 5, SOURCE_TYPE = 7, QUALITY = 12 };
enum { SENSOR_COUNT = 5, HOUR_S = 3600, INJECT_S = 2 * HOUR_S, PEER_US = 1500000 };

typedef struct work {
    const char *name, *sensors;
    int hours, start_every_s, one_core_every_s; // one core takes fewer start times
    int one_core_node_stride;                   // and nodes
} work;

static const work works[] = {
    {"bwsn1", "JUNCTION-17,JUNCTION-21,JUNCTION-68,JUNCTION-79,JUNCTION-122", 96, 300, 300, 1},
    {"net6", "JUNCTION-100,JUNCTION-800,JUNCTION-1500,JUNCTION-2200,JUNCTION-2900", 96, 1800, 1800, 80},
    {"bwsn2", "JUNCTION-636,JUNCTION-1917,JUNCTION-3357,JUNCTION-3573,JUNCTION-3770", 26, 3600, 3600, 80},
};

static const char *const published[] = {"JUNCTION-17,JUNCTION-21,JUNCTION-68,JUNCTION-79,JUNCTION-122",
                                        "JUNCTION-17,JUNCTION-31,JUNCTION-45,JUNCTION-83,JUNCTION-122",
                                        "JUNCTION-10,JUNCTION-31,JUNCTION-45,JUNCTION-83,JUNCTION-118"};

typedef struct peer {
    epanet toolkit;
    epanet_project *project;
    int node_count;
} peer;

static void open_peer(peer *p, const char *path, int hours)
{
    const epanet *en = &p->toolkit;
    p->project = epanet_open(en, path);
    en->getcount(p->project, NODE_COUNT, &p->node_count);
    en->settimeparam(p->project, DURATION, (long)hours * HOUR_S);
    epanet_check(en->setqualtype(p->project, CHEMICAL, "Chemical", "mg/L", ""), "follow a chemical");
    epanet_check(en->solveH(p->project), "solve the hydraulics");
}

static void find_sensors(const peer *p, const char *list, int *nodes)
{
    char ids[200], *rest = ids;
    snprintf(ids, sizeof ids, "%s", list);
    for (int i = 0; i < SENSOR_COUNT; i++)
        epanet_check(p->toolkit.getnodeindex(p->project, strsep(&rest, ","), &nodes[i]), "find a sensor");
}

// The time from the start of the injection to its detection, or -1.
static long inject(const peer *p, int node, long start_s, const int *sensors, double threshold)
{
    const epanet *en = &p->toolkit;
    long delay_s = -1, time_s = 0;
    en->setnodevalue(p->project, node, SOURCE_TYPE, MASS_SOURCE);
    epanet_check(en->initQ(p->project, 0), "start water quality");
    for (long left_s = 1, end_s = 0; left_s > 0;) {
        en->runQ(p->project, &time_s);
        en->setnodevalue(p->project, node, SOURCE_STRENGTH,
                         time_s >= start_s && time_s < start_s + INJECT_S ? 479167 : 0);
        epanet_check(en->stepQ(p->project, &left_s), "advance water quality");
        if (end_s == 0)
            en->gettimeparam(p->project, DURATION, &end_s);
        for (int i = 0; i < SENSOR_COUNT && delay_s < 0; i++) {
            double quality = 0;
            en->getnodevalue(p->project, sensors[i], QUALITY, &quality);
            delay_s = quality > threshold ? end_s - left_s - start_s : -1;
        }
    }
    en->setnodevalue(p->project, node, SOURCE_STRENGTH, 0);
    return delay_s;
}

static double time_peer_us(const peer *p, const work *w)
{
    int sensors[SENSOR_COUNT], count = 0;
    find_sensors(p, w->sensors, sensors);
    epanet_check(p->toolkit.openQ(p->project), "set up water quality");
    const double start_us = cg_clock_us();
    for (; count < 3 || cg_clock_us() - start_us < PEER_US; count++)
        inject(p, 1 + (int)((50 + count * 7919L) % p->node_count), (3 + count * 7L) % 24 * HOUR_S, sensors, 0);
    const double each_us = (cg_clock_us() - start_us) / count;
    p->toolkit.closeQ(p->project);
    return each_us;
}

static cg_writer *begin(bench_daemon *daemon, const cg_input *file, const char *backend, int hours, int every_s)
{
    cg_writer *params = cg_client_begin_request(&daemon->client, "network.sensors");
    cg_write_file(params, "inp", file->bytes, file->size_bytes);
    cg_write_bool(params, "binary", true);
    cg_write_string(params, "backend", backend);
    cg_write_int(params, "duration", (int64_t)hours * HOUR_S);
    cg_write_int(params, "start_every", every_s);
    return params;
}

typedef struct score {
    double events, likelihood, mean_s, penalised_s, volume, took_us;
} score;

static score finish(bench_daemon *daemon)
{
    const double start_us = cg_clock_us();
    cg_reply reply = bench_call(daemon, NULL);
    const cJSON *r = reply.json;
    const score s = {cg_member_number(r, "events"),
                     cg_member_number(r, "likelihood"),
                     cg_member_number(r, "mean_detection_time"),
                     cg_member_number(r, "penalised_time"),
                     cg_member_number(r, "volume"),
                     cg_clock_us() - start_us};
    cg_reply_release(&reply);
    return s;
}

static score evaluate(bench_daemon *daemon, const cg_input *file, const work *w, const char *backend,
                      const peer *one_core_of)
{
    cg_writer *params = begin(daemon, file, backend, w->hours, one_core_of ? w->one_core_every_s : w->start_every_s);
    cg_write_name_list(params, "evaluate", w->sensors);
    if (one_core_of) {
        cg_write_list(params, "nodes");
        for (int node = 1; node <= one_core_of->node_count; node += w->one_core_node_stride) {
            char id[64];
            one_core_of->toolkit.getnodeid(one_core_of->project, node, id);
            cg_write_string(params, NULL, id);
        }
        cg_write_end(params);
    }
    return finish(daemon);
}

// An idle GPU is slow for its first half second, so a short request is repeated until it has had a whole one.
static void time_ours(bench_daemon *daemon, const cg_input *file, const work *w, const char *backend,
                      const peer *one_core_of, double peer_us)
{
    for (double spent_us = 0; spent_us < 1e6;) {
        const score s = evaluate(daemon, file, w, backend, one_core_of);
        printf("  %-9s %8.0f events in %7.3f s: %8.2f us each, %6.0f times EPANET\n",
               one_core_of ? "one core" : backend, s.events, s.took_us / 1e6, s.took_us / s.events,
               peer_us * s.events / s.took_us);
        spent_us += s.took_us;
    }
}

static void print_score(const char *label, score s)
{
    printf("  %-14s %6.0f events: %5.2f%% detected, after %6.1f min; penalised %6.1f min; %7.1f ft3\n", label, s.events,
           100 * s.likelihood, s.mean_s / 60, s.penalised_s / 60, s.volume);
}

// On one start time in 96, with a threshold that EPANET's blending within 1e-9 cannot reach.
static void compare_design(bench_daemon *daemon, const cg_input *file, const peer *p, const char *design)
{
    const int every_s = 8 * HOUR_S;
    const double threshold = 1e-6, tolerance = 0.002; // one event in these is 0.26%
    cg_writer *params = begin(daemon, file, "auto", 96, every_s);
    cg_write_name_list(params, "evaluate", design);
    cg_write_double(params, "threshold", threshold);
    const score ours = finish(daemon);
    int sensors[SENSOR_COUNT];
    double detected = 0, total_s = 0;
    find_sensors(p, design, sensors);
    for (int event = 0; event < ours.events; event++) {
        const long delay_s =
            inject(p, 1 + event % p->node_count, (long)(event / p->node_count) * every_s, sensors, threshold);
        detected += delay_s >= 0;
        total_s += delay_s >= 0 ? (double)delay_s : 0;
    }
    printf("  %.0f events: %.2f%% after %.1f min, and in EPANET %.2f%% after %.1f min\n", ours.events,
           100 * ours.likelihood, ours.mean_s / 60, 100 * detected / ours.events, total_s / detected / 60);
    if (fabs(detected / ours.events - ours.likelihood) > tolerance ||
        fabs(total_s / detected / ours.mean_s - 1) > tolerance)
        bench_die("the scores differ");
}

static void compare_designs(bench_daemon *daemon, const cg_input *file, const peer *p)
{
    static const char *const objectives[] = {"time", "volume", "likelihood"};
    p->toolkit.setoption(p->project, TOLERANCE, 1e-9);
    epanet_check(p->toolkit.openQ(p->project), "set up water quality");
    for (size_t i = 0; i < sizeof published / sizeof *published; i++) {
        cg_write_name_list(begin(daemon, file, "auto", 96, 300), "evaluate", published[i]);
        print_score("published", finish(daemon));
        compare_design(daemon, file, p, published[i]);
    }
    p->toolkit.closeQ(p->project);
    for (size_t i = 0; i < sizeof objectives / sizeof *objectives; i++) {
        cg_writer *params = begin(daemon, file, "auto", 96, 300);
        cg_write_int(params, "count", SENSOR_COUNT);
        cg_write_string(params, "objective", objectives[i]);
        print_score(objectives[i], finish(daemon));
    }
}

static void place_many(bench_daemon *daemon, const cg_input *file, const work *w)
{
    cg_write_int(begin(daemon, file, "gpu", w->hours, w->start_every_s), "count", 20);
    const score s = finish(daemon);
    printf("  20 sensors placed from %.0f events on the GPU in %.1f s\n", s.events, s.took_us / 1e6);
}

// A name on the command line picks one network; "designs" picks only the comparison of bwsn1's designs. A flag for
// the daemon, such as --no-gpu, may follow.
int main(int argc, char **argv)
{
    peer p = {0};
    setlinebuf(stdout);
    bench_daemon all, one;
    if (!epanet_load(&p.toolkit))
        return 0;
    bench_daemon_start(&one, (const char *const[]){"--threads", "1", "--no-gpu", NULL});
    bench_daemon_start(&all, argc > 2 ? (const char *const[]){argv[2], NULL} : NULL);
    const bool has_gpu = bench_print_hardware(&all);
    for (const work *w = works; w < works + sizeof works / sizeof *works; w++) {
        const bool is_timed = argc < 2 || strcmp(argv[1], w->name) == 0;
        const bool has_designs = w == works && (argc < 2 || strcmp(argv[1], "designs") == 0);
        char name[64], path[PATH_MAX];
        cg_input file;
        cg_error err;
        snprintf(name, sizeof name, "networks/%s.inp", w->name);
        if ((!is_timed && !has_designs) || !bench_find_data(name, path))
            continue;
        if (cg_input_read(&file, path, &err) != CG_OK)
            bench_die("%s", err.message);
        open_peer(&p, path, w->hours);
        if (is_timed) {
            const double peer_us = time_peer_us(&p, w);
            printf("%s, %d hours: EPANET takes %.1f ms an event\n", w->name, w->hours, peer_us / 1000);
            if (has_gpu)
                time_ours(&all, &file, w, "gpu", NULL, peer_us);
            time_ours(&one, &file, w, "cpu", &p, peer_us);
            if (has_gpu && strcmp(w->name, "bwsn2") == 0)
                place_many(&all, &file, w);
        }
        if (has_designs)
            compare_designs(&all, &file, &p);
        epanet_close(&p.toolkit, p.project);
        cg_input_release(&file);
    }
    bench_daemon_stop(&all);
    bench_daemon_stop(&one);
    return 0;
}
