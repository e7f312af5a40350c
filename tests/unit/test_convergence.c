// Awkward small networks all converge, to answers that keep the laws.
#include "tests/support/small_networks.h"
#include "tests/unit/matrix_rig.h"
#include "tests/unit/water_rig.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

// No water enters a full tank or leaves an empty one, and none runs backwards through a check valve or a pump.
static void check_statuses(const cg_model *model, const cg_instant *instant, int seed)
{
    const double tolerance_cfs = 2 * model->options.flow_tolerance_cfs;
    for (int i = 0; i < model->link_count; i++) {
        const cg_link *link = &model->links[i];
        const double flow_cfs = instant->flow_cfs[i];
        const int into = (flow_cfs > 0 ? link->to : link->from), out_of = link->from + link->to - into;
        const cg_tank *filled = into < model->junction_count ? NULL : &model->tanks[into - model->junction_count];
        const cg_tank *drawn = out_of < model->junction_count ? NULL : &model->tanks[out_of - model->junction_count];
        const bool is_refused = (filled && filled->area_ft2 > 0 && instant->head_ft[into] >= filled->max_head_ft) ||
                                (drawn && drawn->area_ft2 > 0 && instant->head_ft[out_of] <= drawn->min_head_ft) ||
                                (link->type == CG_CHECK_VALVE && flow_cfs < 0);
        if (is_refused && fabs(flow_cfs) > tolerance_cfs)
            cr_assert_fail("network %d: %g cfs in %s at %d s", seed, flow_cfs, link->id, instant->time_s);
    }
}

static void check_network(int seed, cg_gpu *gpu)
{
    char *inp = small_network_inp(seed);
    cg_network *network = water_network(inp);
    cg_run_options options = cg_run_defaults(network, -1);
    options.gpu = gpu;
    cg_task task = {0};
    cg_run *run = NULL;
    const cg_instant *instant = NULL;
    cg_error err;
    cr_assert_eq(cg_run_create(network, &options, &task, &run, &err), CG_OK);
    do {
        if (cg_run_step(run, &instant, &err) != CG_OK || !instant->converged)
            cr_assert_fail("network %d fails at %d s:\n%s", seed, instant->time_s, inp);
        check_statuses(cg_network_model(network), instant, seed);
    } while (!instant->is_last);
    cg_run_destroy(run);
    cg_network_destroy(network);
    free(inp);
}

Test(convergence, every_small_network_converges_at_every_step)
{
    for (int seed = 0; seed < SMALL_NETWORK_COUNT; seed++)
        check_network(seed, NULL);
}

// Among them are pipes at rest on a full tank, pumps left of their curves, and second attempts.
Test(convergence, the_shaders_settle_such_networks_too)
{
    const int seeds[] = {0, 13, 16, 27, 38, 114, 370};
    cg_gpu *gpu = rig_gpu();
    for (size_t i = 0; i < sizeof seeds / sizeof *seeds; i++)
        check_network(seeds[i], gpu);
}

Test(convergence, a_batch_settles_them_as_a_single_run_does)
{
    for (int seed = 0; seed < SMALL_NETWORK_COUNT; seed += 10) {
        char *inp = small_network_inp(seed);
        cg_network *network = water_network(inp);
        water_batch batch = water_run_batch(network, &(cg_scenarios){.count = 1}, cg_batch_defaults(network, -1));
        cr_expect_neq(batch.outcomes->verdict, CG_VERDICT_NOT_CONVERGED, "network %d", seed);
        water_batch_free(&batch);
        cg_network_destroy(network);
        free(inp);
    }
}
