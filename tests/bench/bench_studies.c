// Fire flow and criticality for a whole network: the cgctl command, with the daemon running, against the same study
// driven over EPANET's toolkit on one core. EPANET gets the same search, starts each solve from the one before, and
// is timed on a seeded sample. Core for core compares processor times, summed over our threads.
// Arguments name other networks, which must be in GPM and psi.
#include "tests/bench/epanet.h"
#include "tests/bench/harness.h"
#include "water/study/fireflow/flow_search.h"

#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/formats/input/input.h"
#include "shaders/water/kinds.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { SAMPLE = 100, GPU_RUNS = 3 };
enum { NODE_COUNT = 0, TANK_COUNT = 1, LINK_COUNT = 2, DURATION = 0, MULTIPLIER = 4, UNBALANCED = 14 };
enum { DEMAND = 9, PRESSURE = 11, DEFICIT = 27, STATUS = 11, PIPE = 1, PRESSURE_DRIVEN = 1 };

static const double limit_psi = 20, max_gpm = 10000, gpm_per_cfs = 448.831;

// EPANET, solved at the study's time.
typedef struct peer {
    const epanet *toolkit;
    epanet_project *project;
    int junction_count, link_count;
    double *static_psi, *demand, *pressure_psi, *deficit; // [node count]
    unsigned short seed[3];
    long solve_count;
} peer;

static void solve(peer *p)
{
    long time_s = 0;
    epanet_check(p->toolkit->runH(p->project, &time_s), "solve");
    p->toolkit->getnodevalues(p->project, PRESSURE, p->pressure_psi);
    p->solve_count++;
}

static void start_peer(peer *p, const char *path, long at_s)
{
    const epanet *t = p->toolkit;
    int node_count = 0, tank_count = 0;
    p->project = epanet_open(t, path);
    t->getcount(p->project, NODE_COUNT, &node_count);
    t->getcount(p->project, TANK_COUNT, &tank_count);
    t->getcount(p->project, LINK_COUNT, &p->link_count);
    p->junction_count = node_count - tank_count;
    p->static_psi = calloc(4 * (size_t)node_count, sizeof(double));
    if (!p->static_psi)
        bench_die("no memory");
    p->demand = p->static_psi + node_count;
    p->pressure_psi = p->demand + node_count;
    p->deficit = p->pressure_psi + node_count;
    epanet_check(t->addpattern(p->project, "constant"), "add a pattern");
    t->settimeparam(p->project, DURATION, at_s);
    t->setoption(p->project, UNBALANCED, 0); // go on, or one failure would end the study
    epanet_check(t->openH(p->project), "analyse the network");
    epanet_check(t->initH(p->project, 0), "start the hydraulics");
    for (long time_s = 0, step_s = 1; step_s > 0;) {
        epanet_check(t->runH(p->project, &time_s), "solve a step");
        if (time_s >= at_s)
            break;
        epanet_check(t->nextH(p->project, &step_s), "advance");
    }
    t->getnodevalues(p->project, PRESSURE, p->static_psi);
    t->getnodevalues(p->project, DEMAND, p->demand);
}

static bool is_watched(const peer *p, int j)
{
    return p->demand[j] > 0 && p->static_psi[j] > limit_psi;
}

// The search takes pressures in any one unit.
static cg_fire_probe probe(peer *p, int node, double flow_cfs)
{
    solve(p);
    cg_fire_probe found = {flow_cfs, true, false, p->pressure_psi[node], INFINITY, 0, CG_NONE, CG_NONE};
    for (int j = 0; j < p->junction_count; j++) {
        if (p->pressure_psi[j] < found.lowest_ft && is_watched(p, j)) {
            found.lowest_ft = p->pressure_psi[j];
            found.lowest_node = j;
        }
    }
    return found;
}

// Each of these studies one element drawn at random, and returns false if that was not one to study.
static bool search_hydrant(peer *p)
{
    const epanet *t = p->toolkit;
    const cg_fire_limits limits = {limit_psi, max_gpm / gpm_per_cfs, INFINITY, p->static_psi};
    const int node = (int)(erand48(p->seed) * p->junction_count);
    int category = 0;
    double multiplier = 1, flows_cfs[CG_FIRE_MAX_PROBES];
    t->getoption(p->project, MULTIPLIER, &multiplier);
    epanet_check(t->adddemand(p->project, node + 1, 0, "constant", ""), "add a demand");
    t->getnumdemands(p->project, node + 1, &category);
    cg_flow_search search = cg_flow_search_start(&limits, node, NAN);
    for (int count = 0; (count = cg_flow_search_next(&search, &limits, flows_cfs)) > 0;) {
        for (int i = 0; i < count; i++) {
            t->setbasedemand(p->project, node + 1, category, flows_cfs[i] * gpm_per_cfs / multiplier);
            const cg_fire_probe found = probe(p, node, flows_cfs[i]);
            cg_flow_search_learn(&search, &limits, &found);
        }
    }
    t->deletedemand(p->project, node + 1, category);
    return true;
}

static bool close_pipe(peer *p)
{
    const epanet *t = p->toolkit;
    const int link = 1 + (int)(erand48(p->seed) * p->link_count);
    int type = 0;
    double status = 0;
    t->getlinktype(p->project, link, &type);
    if (type != PIPE) // the toolkit cannot close a check valve
        return false;
    t->getlinkvalue(p->project, link, STATUS, &status);
    t->setlinkvalue(p->project, link, STATUS, 0);
    solve(p);
    t->getnodevalues(p->project, DEFICIT, p->deficit);
    t->setlinkvalue(p->project, link, STATUS, status);
    return true;
}

typedef struct study {
    const char *command;
    bool (*sample)(peer *p);
} study;

static const study studies[] = {{"fireflow", search_hydrant}, {"criticality", close_pipe}};

static double processor_us(pid_t pid)
{
    clockid_t clock = 0;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        bench_die("cannot read the processor time of process %d", (int)pid);
    return (double)used.tv_sec * 1e6 + (double)used.tv_nsec / 1e3;
}

// Of all the daemon's threads, and of every cgctl that has ended.
static double our_processor_us(const bench_daemon *daemon)
{
    struct rusage used;
    getrusage(RUSAGE_CHILDREN, &used);
    return processor_us(daemon->pid) + (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1e6 +
           (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
}

static double epanet_us(const epanet *toolkit, const study *s, const char *path, long at_s, int row_count)
{
    peer p = {.toolkit = toolkit, .seed = {1, 2, 3}};
    const double start_us = processor_us(0);
    start_peer(&p, path, at_s);
    if (s->sample == close_pipe) {
        epanet_check(toolkit->setdemandmodel(p.project, PRESSURE_DRIVEN, 0, limit_psi, 0.5), "set the demand model");
        solve(&p);
    }
    const double ready_us = processor_us(0);
    for (int done = 0; done < SAMPLE;)
        done += s->sample(&p);
    const double each_us = (processor_us(0) - ready_us) / SAMPLE;
    toolkit->closeH(p.project);
    epanet_close(toolkit, p.project);
    free(p.static_psi);
    return ready_us - start_us + each_us * row_count;
}

// Hydrants that do not converge give exit code 1, and are an answer too.
static double command_us(const study *s, const char *path, const char *backend, const char *output_path)
{
    const char *argv[] = {"cgctl", s->command, path, "--backend", backend, "--output", output_path, NULL};
    return bench_command_exiting_us(argv, 1);
}

// What the study that wrote this file was of, and where its time went.
static void read_result(const char *output_path, long *at_s, int *row_count)
{
    cg_input input;
    cg_error err;
    if (cg_input_read(&input, output_path, &err) != CG_OK)
        bench_die("%s", err.message);
    cJSON *result = cJSON_Parse(input.bytes);
    const cJSON *table = cg_json_at(result, "table"), *effort = cg_json_at(result, "iterations");
    const cJSON *timing = cg_json_at(result, "timing");
    if (!table)
        bench_die("%s is not a study's result", output_path);
    *at_s = (long)cg_member_number(cg_json_at(result, "conditions"), "time");
    *row_count = cJSON_GetArraySize(table->child);
    printf("  %s: %d rows at %s, %.0f solves of %.0f trials in %.0f batches; set-up %s, solving %s\n",
           cg_member_string(result, "backend"), *row_count, cg_clock_text((double)*at_s).text,
           cg_member_number(effort, "solves"), cg_member_number(effort, "trials"), cg_member_number(effort, "batches"),
           cg_elapsed_text(cg_member_number(timing, "setup")).text,
           cg_elapsed_text(cg_member_number(timing, "solve")).text);
    cJSON_Delete(result);
    cg_input_release(&input);
}

typedef struct rig {
    epanet toolkit;
    bench_daemon daemon;
    bool has_gpu;
    char output_path[64];
} rig;

static void compare(const rig *r, const study *s, const char *name, const char *path)
{
    const char *output_path = r->output_path;
    char label[96];
    long at_s = 0;
    int row_count = 0;
    const double before_us = our_processor_us(&r->daemon);
    command_us(s, path, "cpu", output_path);
    const double cpu_us = our_processor_us(&r->daemon) - before_us;
    read_result(output_path, &at_s, &row_count);
    const double theirs_us = epanet_us(&r->toolkit, s, path, at_s, row_count);
    snprintf(label, sizeof label, "%s, %s, core for core", name, s->command);
    bench_print_ratio(label, cpu_us, "EPANET", theirs_us, 4);
    if (!r->has_gpu)
        return;
    double gpu_us[GPU_RUNS];
    for (int i = 0; i < GPU_RUNS; i++)
        gpu_us[i] = command_us(s, path, "gpu", output_path);
    read_result(output_path, &at_s, &row_count);
    snprintf(label, sizeof label, "%s, %s, GPU", name, s->command);
    bench_print_ratio(label, bench_median(gpu_us, GPU_RUNS), "EPANET", theirs_us, 200);
}

int main(int argc, char **argv)
{
    static const char *const usual[] = {"net6", "bwsn2", NULL};
    rig r;
    if (!epanet_load(&r.toolkit))
        return EXIT_SUCCESS;
    bench_daemon_start(&r.daemon, NULL);
    r.has_gpu = bench_print_hardware(&r.daemon);
    char relative_path[PATH_MAX], path[PATH_MAX];
    snprintf(r.output_path, sizeof r.output_path, "%s/result.json", r.daemon.folder);
    for (const char *const *name = argc > 1 ? (const char *const *)argv + 1 : usual; *name; name++) {
        snprintf(relative_path, sizeof relative_path, "networks/%s.inp", *name);
        if (!bench_find_data(relative_path, path))
            continue;
        for (const study *s = studies; s < studies + sizeof studies / sizeof *studies; s++)
            compare(&r, s, *name, path);
    }
    unlink(r.output_path);
    bench_daemon_stop(&r.daemon);
    return EXIT_SUCCESS;
}
