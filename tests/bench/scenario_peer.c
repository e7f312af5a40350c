// The scenario workloads in EPANET.
#include "base/clock.h"
#include "shaders/water/layout.h"
#include "tests/bench/scenario_load.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

// The toolkit's codes.
enum { DURATION = 0, DEMAND_MULTIPLIER = 4, PRESSURE = 11, INITIAL_STATUS = 4, STATUS = 11, RESTART_FLOWS = 10 };
enum { UNBALANCED = 1, FIRST_ERROR = 100 };

typedef struct peer {
    const scenario_load *load;
    const epanet *toolkit;
    epanet_project *project;
    double multiplier, *pressures, lowest;
    int first, done;
    double budget_us, elapsed_us;
    pthread_barrier_t *start;
} peer;

static void open_peer(peer *p)
{
    const epanet *toolkit = p->toolkit;
    p->project = epanet_open(toolkit, p->load->path);
    p->pressures = calloc((size_t)p->load->model->node_count, sizeof *p->pressures);
    if (!p->pressures)
        bench_die("no memory");
    toolkit->settimeparam(p->project, DURATION, p->load->duration_s);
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
}

// Takes the lowest pressure at each report time, which is the heart of cgd's summary row.
static bool simulate(peer *p)
{
    const cg_model *model = p->load->model;
    bool converged = true;
    for (long step_s = 1, time_s = 0; step_s > 0 && converged;) {
        int code = p->toolkit->runH(p->project, &time_s);
        converged = code != UNBALANCED && code < FIRST_ERROR;
        if (time_s % model->times.report_step_s == 0) {
            p->toolkit->getnodevalues(p->project, PRESSURE, p->pressures);
            for (int j = 0; j < model->junction_count; j++)
                p->lowest = p->pressures[j] < p->lowest ? p->pressures[j] : p->lowest;
        }
        step_s = 0;
        if (p->load->duration_s > 0)
            p->toolkit->nextH(p->project, &step_s);
    }
    return converged;
}

// At one instant, a warm start keeps the statuses as well as the flows of the scenario before.
static bool run_scenario(peer *p, int scenario, bool is_cold)
{
    const epanet *toolkit = p->toolkit;
    int element = p->load->elements[scenario % p->load->count] + 1, demand = 0;
    bool restarts = is_cold || p->load->duration_s > 0;
    int status_property = restarts ? INITIAL_STATUS : STATUS;
    double status = 0;
    if (p->load->closes) {
        toolkit->getlinkvalue(p->project, element, INITIAL_STATUS, &status);
        toolkit->setlinkvalue(p->project, element, status_property, 0);
    } else {
        toolkit->adddemand(p->project, element, p->load->fire_flow / p->multiplier, "bench-constant", "");
        toolkit->getnumdemands(p->project, element, &demand);
    }
    if (restarts)
        toolkit->initH(p->project, is_cold ? RESTART_FLOWS : 0);
    bool converged = simulate(p);
    if (p->load->closes)
        toolkit->setlinkvalue(p->project, element, status_property, status);
    else
        toolkit->deletedemand(p->project, element, demand);
    if (!converged && !restarts)
        toolkit->initH(p->project, RESTART_FLOWS);
    return converged;
}

static void *work(void *context)
{
    peer *p = context;
    pthread_barrier_wait(p->start);
    const double start_us = cg_clock_us();
    while (p->elapsed_us < p->budget_us) {
        run_scenario(p, p->first + p->done++, false);
        p->elapsed_us = cg_clock_us() - start_us;
    }
    return NULL;
}

double load_epanet_us(const scenario_load *load, const epanet *toolkit, int threads, double budget_us)
{
    peer *peers = calloc((size_t)threads, sizeof *peers);
    pthread_t *ids = calloc((size_t)threads, sizeof *ids);
    if (!peers || !ids)
        bench_die("no memory");
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, (unsigned)threads);
    for (int i = 0; i < threads; i++) {
        peers[i] = (peer){load, toolkit, .first = i * (load->count / threads), .budget_us = budget_us, .start = &start};
        open_peer(&peers[i]); // its reader is not thread-safe
        if (pthread_create(&ids[i], NULL, work, &peers[i]) != 0)
            bench_die("cannot start a thread");
    }
    double per_us = 0;
    for (int i = 0; i < threads; i++) {
        pthread_join(ids[i], NULL);
        per_us += peers[i].done / peers[i].elapsed_us;
    }
    for (int i = 0; i < threads; i++)
        close_peer(&peers[i]);
    pthread_barrier_destroy(&start);
    free(peers);
    free(ids);
    return 1 / per_us;
}

static bool agrees(const peer *p, const double *ours)
{
    const cg_model *model = p->load->model;
    for (int i = 0; i < LOAD_PRESSURES; i++) {
        int node = p->load->sensors[i];
        double head_ft = model->nodes[node].elevation_ft + p->pressures[node] / model->units.pressure_per_ft;
        if (!(fabs(ours[i] - p->pressures[node]) <= (0.03 + 1e-5 * fabs(head_ft)) * model->units.pressure_per_ft))
            return false;
    }
    return true;
}

void load_check(const scenario_load *load, const epanet *toolkit, const load_answers *answers, double budget_us)
{
    peer p = {.load = load, .toolkit = toolkit};
    open_peer(&p);
    int checked = 0, differing = 0, departing = 0, cut_off = 0, unbalanced = 0;
    for (double end_us = cg_clock_us() + budget_us; checked < answers->count && cg_clock_us() < end_us; checked++) {
        bool converged = run_scenario(&p, checked, true);
        if (answers->verdicts[checked] == CG_VERDICT_CUT_OFF)
            cut_off++;
        else if (!converged)
            unbalanced++;
        else if (!agrees(&p, answers->pressures[checked]))
            ++*(answers->departures[checked] ? &departing : &differing);
    }
    printf("  of %d checked against EPANET, %d differ; apart: %d cut off demand, %d differ by a departure, EPANET "
           "fails on %d\n",
           checked, differing, cut_off, departing, unbalanced);
    close_peer(&p);
}
