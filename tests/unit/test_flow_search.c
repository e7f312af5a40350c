// The search for a fire flow, on curves whose answers are known.
#include "tests/support/support.h"
#include "water/study/fireflow/flow_search.h"

#include <math.h>

// The hydrant is junction 0, and the one customer junction 1.
static const double static_ft[] = {150, 100};
static const cg_fire_limits limits = {50, 20, INFINITY, static_ft};

typedef void curve(cg_fire_probe *probe);

static cg_flow_search search_on(curve *respond, int *solve_count)
{
    cg_flow_search search = cg_flow_search_start(&limits, 0, NAN);
    double flows_cfs[CG_FIRE_MAX_PROBES];
    *solve_count = 0;
    for (int count = 0; (count = cg_flow_search_next(&search, &limits, flows_cfs)) > 0; *solve_count += count) {
        cr_assert_lt(*solve_count, 100);
        for (int i = 0; i < count; i++) {
            cg_fire_probe probe = {.flow_cfs = flows_cfs[i], .converged = true, .lowest_ft = 100, .lowest_node = 1};
            probe.own_ft = 150 - 4 * pow(probe.flow_cfs, 1.852);
            respond(&probe);
            cg_flow_search_learn(&search, &limits, &probe);
        }
    }
    return search;
}

static void expect_just_below(double found_cfs, double exact_cfs)
{
    cr_expect(found_cfs <= exact_cfs * (1 + 1e-12) && found_cfs * 1.001 >= exact_cfs, "%g for %g", found_cfs,
              exact_cfs);
}

static void smooth(cg_fire_probe *p)
{
    p->lowest_ft = 100 - 20 * p->flow_cfs - 5 * p->flow_cfs * p->flow_cfs;
}

Test(flow_search, smooth_curves_take_a_few_solves_for_both_limits)
{
    int solve_count = 0;
    const cg_flow_search search = search_on(smooth, &solve_count);
    expect_just_below(search.available.low_cfs, sqrt(14) - 2);
    expect_just_below(search.own.low_cfs, pow(25, 1 / 1.852));
    cr_expect_eq(search.available.culprit, 1);
    cr_expect_leq(solve_count, 10);
    cr_expect_leq(search.round_count - 1, 5); // the last call asked for nothing
}

static void jumping(cg_fire_probe *p)
{
    p->lowest_ft = p->flow_cfs < 1.234 ? 100 : 49.9;
}

static void regulated(cg_fire_probe *p)
{
    p->lowest_ft = fmin(100, 4000 - 1000 * p->flow_cfs);
}

Test(flow_search, a_jump_or_a_kink_is_bracketed)
{
    int solve_count = 0;
    expect_just_below(search_on(jumping, &solve_count).available.low_cfs, 1.234);
    expect_just_below(search_on(regulated, &solve_count).available.low_cfs, 3.95);
}

static void failing_once(cg_fire_probe *p)
{
    p->own_ft = 150 - 0.5 * pow(p->flow_cfs, 1.852);
    p->converged = fabs(p->flow_cfs - 6) > 0.1;
}

static void failing_above(cg_fire_probe *p)
{
    p->converged = p->flow_cfs < 2;
}

Test(flow_search, a_lone_failure_is_stepped_around_and_a_lasting_one_is_named)
{
    int solve_count = 0;
    cg_flow_search search = search_on(failing_once, &solve_count);
    cr_expect_eq(search.miss_count, 1);
    expect_just_below(search.available.low_cfs, pow(200, 1 / 1.852));
    search = search_on(failing_above, &solve_count);
    cr_expect_eq(search.available.cause, CG_FIRE_NOT_CONVERGED);
    expect_just_below(search.available.low_cfs, 2);
}
