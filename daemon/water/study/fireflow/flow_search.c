// A limit's load is close to c Q^n, so a secant through two solutions on logarithmic axes finds its flow in a few
// steps. Where a valve or pump changes status the curve has a kink or a jump; there the steps stop shrinking, and the
// bracket is cut in four instead.
#include "water/study/fireflow/flow_search.h"

#include "shaders/water/kinds.h"

#include <math.h>

static const double tolerance = 0.001;
static const double least_cfs = 2e-5; // 0.01 gpm: flows closer than this are not told apart
static const double friction_power = 1.852;

enum { SECANT_ROUNDS = 16, MISSES_FORGIVEN = 2, CUTS = 3 };

cg_flow_search cg_flow_search_start(const cg_fire_limits *limits, int node, double required_cfs)
{
    const double static_ft = limits->static_ft[node];
    cg_fire_bracket bracket = {.high_cfs = INFINITY,
                               .own_ft = static_ft,
                               .cause = CG_FIRE_MAX_FLOW,
                               .culprit = CG_NONE,
                               .steps = {INFINITY, INFINITY}};
    if (!(static_ft > limits->pressure_ft)) {
        bracket.high_cfs = 0;
        bracket.cause = isnan(static_ft) ? CG_FIRE_CUT_OFF : CG_FIRE_STATIC_PRESSURE;
        bracket.culprit = node;
    }
    return (cg_flow_search){
        .node = node, .required_cfs = required_cfs, .available = bracket, .own = bracket, .required_ft = NAN};
}

static bool is_inside(const cg_fire_bracket *b, double flow_cfs)
{
    return flow_cfs > b->low_cfs && flow_cfs < b->high_cfs;
}

static bool is_closed(const cg_fire_bracket *b, const cg_fire_limits *limits)
{
    return b->low_cfs >= limits->flow_cfs || b->high_cfs - b->low_cfs <= fmax(tolerance * b->low_cfs, least_cfs);
}

// The flow at which the first of these gauges reaches its limit; infinite if none is rising.
static double estimate_cfs(const cg_fire_gauge *gauges, int count)
{
    double flow_cfs = INFINITY;
    for (const cg_fire_gauge *g = gauges; g < gauges + count; g++)
        if (g->load > 0)
            flow_cfs = fmin(flow_cfs, g->flow_cfs * pow(g->load, -1 / g->power));
    return flow_cfs;
}

// When the estimate is next to one end of the bracket, goes a little past it, so that the other end closes in.
static double aim_cfs(const cg_fire_bracket *b, double flow_cfs)
{
    const double reach = 1 + 0.99 * tolerance, near = 1 + 0.8 * tolerance, shy = 1 - 0.3 * tolerance;
    if (flow_cfs < b->low_cfs * near && flow_cfs * near > b->low_cfs)
        return b->low_cfs * reach;
    if (flow_cfs * near > b->high_cfs && flow_cfs < b->high_cfs * near)
        return fmax(b->high_cfs / reach, fmin(flow_cfs, b->high_cfs) * shy);
    return flow_cfs;
}

static int cut_bracket(const cg_fire_bracket *b, const cg_fire_limits *limits, double *flows_cfs)
{
    const bool is_open = b->high_cfs > limits->flow_cfs;
    const double low_cfs = fmax(b->low_cfs, least_cfs), high_cfs = is_open ? limits->flow_cfs : b->high_cfs;
    if (b->low_cfs == 0 && b->cause == CG_FIRE_CUT_OFF) { // most likely behind a closed link, whatever the flow
        flows_cfs[0] = least_cfs;
        return 1;
    }
    for (int i = 0; i < CUTS; i++)
        flows_cfs[i] = low_cfs * pow(high_cfs / low_cfs, (i + 1.0) / (is_open ? CUTS : CUTS + 1));
    if (is_open)
        flows_cfs[CUTS - 1] = high_cfs;
    return CUTS;
}

static int next_flows(const cg_flow_search *search, cg_fire_bracket *b, int gauge_count, const cg_fire_limits *limits,
                      double *flows_cfs)
{
    if (search->missed_cfs > b->low_cfs && search->missed_cfs < b->high_cfs) {
        flows_cfs[0] = fmin(b->low_cfs + 0.9 * (search->missed_cfs - b->low_cfs), limits->flow_cfs);
        return 1;
    }
    const double likely_cfs = estimate_cfs(search->gauges, gauge_count);
    const double flow_cfs = fmin(aim_cfs(b, likely_cfs), limits->flow_cfs);
    const double step = b->last_cfs > 0 ? fabs(log(flow_cfs / b->last_cfs)) : INFINITY;
    const bool is_shrinking = step <= 0.5 * b->steps[1] || step <= tolerance;
    if (!is_inside(b, flow_cfs) || !is_shrinking || search->round_count > SECANT_ROUNDS) {
        // The kink may now lie outside, so the secant gets another chance, in which it has to beat a cut.
        b->last_cfs = 0;
        b->steps[1] = INFINITY;
        b->steps[0] = log(b->high_cfs / fmax(b->low_cfs, least_cfs)) / ((CUTS + 1) * (CUTS + 1));
        return cut_bracket(b, limits, flows_cfs);
    }
    // A secant's error goes as the product of its last two steps. Once that is small, a pair of flows should close the
    // bracket.
    const bool is_sure = step * fmin(b->steps[0], 1) < 2 * tolerance;
    b->steps[1] = b->steps[0];
    b->steps[0] = step;
    flows_cfs[0] = b->last_cfs = flow_cfs;
    const double reach = 1 + 0.49 * tolerance;
    if (!is_sure || flow_cfs != likely_cfs || flow_cfs * reach >= limits->flow_cfs)
        return 1;
    flows_cfs[0] = flow_cfs / reach;
    flows_cfs[1] = flow_cfs * reach;
    return 2;
}

// Until something else stops the flow, or looks sure to, the same solutions serve both brackets.
static bool has_parted(const cg_flow_search *search, const cg_fire_limits *limits, double next_cfs)
{
    const double own_cfs = fmin(estimate_cfs(search->gauges, 1), limits->flow_cfs);
    return search->own.low_cfs >= search->available.high_cfs || (search->round_count > 2 && own_cfs > 1.02 * next_cfs);
}

int cg_flow_search_next(cg_flow_search *search, const cg_fire_limits *limits, double *flows_cfs)
{
    const double typical_share = 0.3; // of the largest flow
    const bool is_first = search->round_count++ == 0, is_found = is_closed(&search->available, limits);
    if (is_first && !isnan(search->required_cfs)) {
        flows_cfs[0] = search->required_cfs;
        return 1;
    }
    if (is_first && !is_found) {
        flows_cfs[0] = typical_share * limits->flow_cfs;
        return 1;
    }
    int count = is_found ? 0 : next_flows(search, &search->available, CG_FIRE_GAUGES, limits, flows_cfs);
    if (!is_closed(&search->own, limits) && (is_found || has_parted(search, limits, flows_cfs[count - 1])))
        count += next_flows(search, &search->own, 1, limits, flows_cfs + count);
    search->missed_cfs = 0;
    return count;
}

static void read_gauge(cg_fire_gauge *g, double flow_cfs, double load, int element, double usual_power)
{
    if (!(load > 0 && load < INFINITY) || flow_cfs <= 0) {
        g->load = 0;
        return;
    }
    double power = usual_power;
    if (g->load > 0 && g->element == element) // two solutions that are very close give a slope of noise
        power = fabs(log(flow_cfs / g->flow_cfs)) < tolerance / 2 ? g->power
                                                                  : log(load / g->load) / log(flow_cfs / g->flow_cfs);
    *g = (cg_fire_gauge){flow_cfs, load, fmin(fmax(power, 0.2), 8), element};
}

static double pressure_load(const cg_fire_limits *limits, int node, double pressure_ft)
{
    if (node == CG_NONE)
        return NAN;
    return (limits->static_ft[node] - pressure_ft) / (limits->static_ft[node] - limits->pressure_ft);
}

// Each gauge follows the solutions that bear on its own bracket.
static void read_gauges(cg_flow_search *search, const cg_fire_limits *limits, const cg_fire_probe *p)
{
    cg_fire_gauge *gauges = search->gauges;
    if (is_inside(&search->own, p->flow_cfs))
        read_gauge(&gauges[CG_FIRE_OWN_PRESSURE], p->flow_cfs, pressure_load(limits, search->node, p->own_ft),
                   search->node, friction_power);
    if (!is_inside(&search->available, p->flow_cfs))
        return;
    read_gauge(&gauges[CG_FIRE_OTHER_PRESSURE], p->flow_cfs, pressure_load(limits, p->lowest_node, p->lowest_ft),
               p->lowest_node, friction_power);
    read_gauge(&gauges[CG_FIRE_VELOCITY], p->flow_cfs, p->fastest_ft_per_s / limits->velocity_ft_per_s, p->fastest_link,
               1);
}

typedef struct finding {
    cg_fire_cause cause; // CG_FIRE_MAX_FLOW when nothing is wrong
    int culprit;
} finding;

static finding judge_own(const cg_flow_search *search, const cg_fire_limits *limits, const cg_fire_probe *p)
{
    if (!p->converged)
        return (finding){CG_FIRE_NOT_CONVERGED, CG_NONE};
    if (!(p->own_ft >= limits->pressure_ft))
        return (finding){isnan(p->own_ft) ? CG_FIRE_CUT_OFF : CG_FIRE_OWN_PRESSURE, search->node};
    return (finding){CG_FIRE_MAX_FLOW, CG_NONE};
}

static finding judge_all(const cg_fire_limits *limits, const cg_fire_probe *p, finding own)
{
    const double tie_ft = 1e-3; // a level dead end beyond the hydrant has the hydrant's pressure
    if (!p->converged || isnan(p->own_ft))
        return own;
    if (p->lowest_ft < limits->pressure_ft && (own.cause == CG_FIRE_MAX_FLOW || p->lowest_ft < p->own_ft - tie_ft))
        return (finding){CG_FIRE_OTHER_PRESSURE, p->lowest_node};
    if (own.cause != CG_FIRE_MAX_FLOW)
        return own;
    if (p->has_failures)
        return (finding){CG_FIRE_CUT_OFF, CG_NONE};
    return p->fastest_ft_per_s > limits->velocity_ft_per_s ? (finding){CG_FIRE_VELOCITY, p->fastest_link} : own;
}

static void narrow(cg_fire_bracket *b, const cg_fire_probe *p, finding found)
{
    if (!is_inside(b, p->flow_cfs))
        return;
    if (found.cause == CG_FIRE_MAX_FLOW) {
        b->low_cfs = p->flow_cfs;
        b->own_ft = p->own_ft;
    } else {
        b->high_cfs = p->flow_cfs;
        b->cause = found.cause;
        b->culprit = found.culprit;
    }
}

void cg_flow_search_learn(cg_flow_search *search, const cg_fire_limits *limits, const cg_fire_probe *probe)
{
    const finding own = judge_own(search, limits, probe), all = judge_all(limits, probe, own);
    if (search->round_count == 1 && !isnan(search->required_cfs)) {
        search->has_verdict = probe->converged;
        search->passes = all.cause == CG_FIRE_MAX_FLOW;
        search->required_ft = probe->converged ? probe->own_ft : NAN;
    }
    // A lone flow may fail to converge, at a valve's switching point, with good solutions on both sides of it.
    if (!probe->converged && search->miss_count++ < MISSES_FORGIVEN) {
        search->missed_cfs = probe->flow_cfs;
        return;
    }
    if (probe->converged)
        read_gauges(search, limits, probe);
    if (probe->flow_cfs > limits->flow_cfs)
        return;
    narrow(&search->available, probe, all);
    narrow(&search->own, probe, own);
}
