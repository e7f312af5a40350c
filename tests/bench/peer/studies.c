// Fire flow and criticality over EPANET's toolkit. It gets cgd's own search for a hydrant's flow.
#include "base/clock.h"
#include "shaders/water/kinds.h"
#include "tests/bench/harness.h"
#include "tests/bench/peer/peer.h"
#include "water/study/fireflow/flow_search.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLE = 100, FEWEST = 25, BUDGET_US = 1000000 };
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
} peer;

static void solve(peer *p)
{
    long time_s = 0;
    epanet_check(p->toolkit->runH(p->project, &time_s), "solve");
    p->toolkit->getnodevalues(p->project, PRESSURE, p->pressure_psi);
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

static double time_study_us(const epanet *toolkit, bool (*sample)(peer *p), const char *path, long at_s, int row_count)
{
    peer p = {.toolkit = toolkit, .seed = {1, 2, 3}};
    const double start_us = cg_clock_us();
    start_peer(&p, path, at_s);
    if (sample == close_pipe) {
        epanet_check(toolkit->setdemandmodel(p.project, PRESSURE_DRIVEN, 0, limit_psi, 0.5), "set the demand model");
        solve(&p);
    }
    const double ready_us = cg_clock_us();
    int done = 0;
    while (done < FEWEST || (done < SAMPLE && cg_clock_us() < ready_us + BUDGET_US))
        done += sample(&p);
    const double each_us = (cg_clock_us() - ready_us) / done;
    toolkit->closeH(p.project);
    epanet_close(toolkit, p.project);
    free(p.static_psi);
    return ready_us - start_us + each_us * row_count;
}

double peer_time_fire_flow_us(const epanet *toolkit, const char *path, long at_s, int row_count)
{
    return time_study_us(toolkit, search_hydrant, path, at_s, row_count);
}

double peer_time_criticality_us(const epanet *toolkit, const char *path, long at_s, int row_count)
{
    return time_study_us(toolkit, close_pipe, path, at_s, row_count);
}
