#include "base/clock.h"
#include "tests/bench/harness.h"
#include "tests/bench/peer/peer.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

// The toolkit's codes.
enum { NODE_COUNT = 0, TANK_COUNT = 1, LINK_COUNT = 2, DURATION = 0, REPORT_STEP = 5, DEMAND_MULTIPLIER = 4 };
enum { PRESSURE = 11, DIAMETER = 0, INITIAL_STATUS = 4, FLOW = 8, STATUS = 11, RESTART_FLOWS = 10 };
enum { SETTING = 12, PUMP = 2, HOUR_S = 3600 };
enum { UNBALANCED = 1, FIRST_ERROR = 100 };

typedef struct demand {
    int node, category;
    double base;
} demand;

typedef struct peer {
    const peer_work *work;
    const epanet *toolkit;
    epanet_project *project;
    int node_count, junction_count, link_count, demand_count;
    long report_step_s;
    double multiplier, lowest;
    double *pressures, *flows; // one block
    demand *demands;
    int *pumps;           // [link_count] at most
    const double *speeds; // those still to be given, or NULL
    int first, done;
    double budget_us, elapsed_us;
    pthread_barrier_t *start;
} peer;

// Counts them if there is no list yet.
static void list_demands(peer *p)
{
    p->demand_count = 0;
    for (int node = 1, count = 0; node <= p->junction_count; node++) {
        p->toolkit->getnumdemands(p->project, node, &count);
        for (demand each = {node, 1, 0}; each.category <= count; each.category++) {
            p->toolkit->getbasedemand(p->project, node, each.category, &each.base);
            if (p->demands)
                p->demands[p->demand_count] = each;
            p->demand_count += each.base != 0;
        }
    }
}

static void open_peer(peer *p)
{
    const epanet *toolkit = p->toolkit = p->work->toolkit;
    int tank_count = 0;
    p->project = epanet_open(toolkit, p->work->path);
    toolkit->getcount(p->project, NODE_COUNT, &p->node_count);
    toolkit->getcount(p->project, TANK_COUNT, &tank_count);
    toolkit->getcount(p->project, LINK_COUNT, &p->link_count);
    p->junction_count = p->node_count - tank_count;
    list_demands(p);
    p->demands = calloc((size_t)p->demand_count + 1, sizeof *p->demands);
    p->pressures = calloc((size_t)p->node_count + (size_t)p->link_count, sizeof *p->pressures);
    p->pumps = calloc((size_t)p->link_count, sizeof *p->pumps);
    if (!p->pressures || !p->demands || !p->pumps)
        bench_die("no memory");
    for (int link = 1, type = 0, count = 0; link <= p->link_count; link++)
        if (toolkit->getlinktype(p->project, link, &type) == 0 && type == PUMP)
            p->pumps[count++] = link;
    p->flows = p->pressures + p->node_count;
    list_demands(p);
    toolkit->settimeparam(p->project, DURATION, p->work->duration_s);
    toolkit->gettimeparam(p->project, REPORT_STEP, &p->report_step_s);
    toolkit->getoption(p->project, DEMAND_MULTIPLIER, &p->multiplier);
    epanet_check(toolkit->addpattern(p->project, "bench-constant"), "add a pattern");
    epanet_check(toolkit->openH(p->project), "analyse the network");
    toolkit->initH(p->project, 0);
    toolkit->runH(p->project, &(long){0});
}

static void close_peer(peer *p)
{
    p->toolkit->closeH(p->project);
    epanet_close(p->toolkit, p->project);
    free(p->pressures);
    free(p->demands);
    free(p->pumps);
}

static bool changes_speeds(const peer *p, long time_s)
{
    return p->speeds && time_s % HOUR_S == 0 && time_s < p->work->duration_s;
}

static void give_speeds(peer *p)
{
    for (int i = 0; i < p->work->column_count / (p->work->duration_s / HOUR_S); i++)
        p->toolkit->setlinkvalue(p->project, p->pumps[i], SETTING, *p->speeds++);
}

// Takes the lowest pressure at each report time, which is the heart of cgd's summary row.
static bool simulate(peer *p, bool restarts, bool is_cold)
{
    bool converged = true;
    if (restarts)
        p->toolkit->initH(p->project, is_cold ? RESTART_FLOWS : 0);
    for (long step_s = 1, time_s = 0; step_s > 0 && converged; time_s += step_s) {
        // A step ends with the values from before the next one's change, so the hour is solved on both sides of that.
        // The answers are those of a file with timed changes, which is solved after them alone.
        const bool changes = changes_speeds(p, time_s), changes_first = changes && (is_cold || time_s == 0);
        if (changes_first)
            give_speeds(p);
        int code = p->toolkit->runH(p->project, &time_s);
        converged = code != UNBALANCED && code < FIRST_ERROR;
        if (time_s % p->report_step_s == 0) {
            p->toolkit->getnodevalues(p->project, PRESSURE, p->pressures);
            for (int j = 0; j < p->junction_count; j++)
                p->lowest = p->pressures[j] < p->lowest ? p->pressures[j] : p->lowest;
        }
        if (p->work->reads_flows && time_s == p->work->duration_s)
            p->toolkit->getlinkvalues(p->project, FLOW, p->flows);
        if (changes && !changes_first) {
            give_speeds(p);
            p->toolkit->runH(p->project, &time_s);
        }
        step_s = 0;
        if (p->work->duration_s > 0)
            p->toolkit->nextH(p->project, &step_s);
    }
    return converged;
}

static bool draw_fire_flow(peer *p, const double *row, bool restarts, bool is_cold)
{
    int node = (int)row[0] + 1, category = 0;
    p->toolkit->adddemand(p->project, node, row[1] / p->multiplier, "bench-constant", "");
    p->toolkit->getnumdemands(p->project, node, &category);
    const bool converged = simulate(p, restarts, is_cold);
    p->toolkit->deletedemand(p->project, node, category);
    return converged;
}

static bool close_pipe(peer *p, const double *row, bool restarts, bool is_cold)
{
    const int link = (int)row[0] + 1, property = restarts ? INITIAL_STATUS : STATUS;
    double status = 0;
    p->toolkit->getlinkvalue(p->project, link, INITIAL_STATUS, &status);
    p->toolkit->setlinkvalue(p->project, link, property, 0);
    const bool converged = simulate(p, restarts, is_cold);
    p->toolkit->setlinkvalue(p->project, link, property, status);
    return converged;
}

static bool set_diameters(peer *p, const double *row, bool restarts, bool is_cold)
{
    for (int k = 0; k < p->link_count; k++)
        if (!isnan(row[k]))
            p->toolkit->setlinkvalue(p->project, k + 1, DIAMETER, row[k]);
    return simulate(p, restarts, is_cold);
}

static bool scale_demands(peer *p, const double *row, bool restarts, bool is_cold)
{
    for (const demand *each = p->demands; each < p->demands + p->demand_count; each++)
        p->toolkit->setbasedemand(p->project, each->node, each->category, each->base * row[each->node - 1]);
    return simulate(p, restarts, is_cold);
}

static bool step_speeds(peer *p, const double *row, bool restarts, bool is_cold)
{
    p->speeds = row;
    return simulate(p, restarts, is_cold);
}

// At one instant, a warm start keeps the statuses as well as the flows of the scenario before.
static bool run_scenario(peer *p, int scenario, bool is_cold)
{
    static bool (*const runs[])(peer *, const double *, bool, bool) = {[PEER_FIRE_FLOW] = draw_fire_flow,
                                                                       [PEER_CLOSURE] = close_pipe,
                                                                       [PEER_DIAMETERS] = set_diameters,
                                                                       [PEER_DEMANDS] = scale_demands,
                                                                       [PEER_SPEEDS] = step_speeds};
    const peer_work *work = p->work;
    const double *row = work->cells + (size_t)(scenario % work->row_count) * (size_t)work->column_count;
    const bool restarts = is_cold || work->duration_s > 0, converged = runs[work->change](p, row, restarts, is_cold);
    if (!converged && !restarts)
        p->toolkit->initH(p->project, RESTART_FLOWS);
    return converged;
}

static void *work_through(void *context)
{
    peer p = *(peer *)context; // off the other threads' cache lines
    pthread_barrier_wait(p.start);
    const double start_us = cg_clock_us();
    while (p.elapsed_us < p.budget_us) {
        run_scenario(&p, p.first + p.done++, false);
        p.elapsed_us = cg_clock_us() - start_us;
    }
    pthread_barrier_wait(p.start);
    const double again_us = cg_clock_us();
    for (int i = 0; i < p.done; i++)
        run_scenario(&p, p.first + i, false);
    p.elapsed_us = fmin(p.elapsed_us, cg_clock_us() - again_us);
    *(peer *)context = p;
    return NULL;
}

double peer_time_scenarios_us(const peer_work *work, int threads, double budget_us)
{
    peer *peers = calloc((size_t)threads, sizeof *peers);
    pthread_t *ids = calloc((size_t)threads, sizeof *ids);
    if (!peers || !ids)
        bench_die("no memory");
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, (unsigned)threads);
    for (int i = 0; i < threads; i++) {
        peers[i] = (peer){work, .first = i * (work->row_count / threads), .budget_us = budget_us, .start = &start};
        open_peer(&peers[i]); // its reader is not thread-safe
        if (pthread_create(&ids[i], NULL, work_through, &peers[i]) != 0)
            bench_die("cannot start a thread");
    }
    double per_us = 0;
    for (int i = 0; i < threads; i++) {
        pthread_join(ids[i], NULL);
        per_us += peers[i].done / peers[i].elapsed_us;
        close_peer(&peers[i]);
    }
    pthread_barrier_destroy(&start);
    free(peers);
    free(ids);
    return 1 / per_us;
}

void peer_write_answers(const peer_work *work, double budget_us)
{
    peer p = {.work = work};
    open_peer(&p);
    const double end_us = cg_clock_us() + budget_us;
    for (int row = 0; row < work->row_count && (row == 0 || cg_clock_us() < end_us); row++) {
        const double converged = run_scenario(&p, row, true);
        fwrite(&converged, sizeof converged, 1, stdout);
        fwrite(p.pressures, sizeof(double), (size_t)p.node_count + (size_t)p.link_count, stdout);
    }
    close_peer(&p);
}
