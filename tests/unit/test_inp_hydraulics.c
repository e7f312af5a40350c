// A generated town has the same heads and flows however its file is saved, and in any units.
#include "tests/support/support.h"
#include "tests/unit/inp_rewrite.h"
#include "tests/unit/inp_rig.h"
#include "water/model/units.h"
#include "water/simulation/run.h"

#include <math.h>
#include <string.h>

// Renumbered links and twelve-digit conversions change only the rounding, but that can move the second at which a
// tank trips a control. A wrong unit factor is out by far more.
static const double HEAD_TOLERANCE_FT = 5e-3, FLOW_TOLERANCE_CFS = 1e-4;

typedef struct simulation {
    cg_task task;
    cg_network *network;
    cg_run *run;
    const cg_model *model;
    const cg_instant *now;
} simulation;

static void start(simulation *sim, const char *bytes, size_t size_bytes)
{
    cg_model *model = NULL;
    cg_inp_errors errors;
    cg_error err = {0};
    cr_assert_eq(cg_inp_read(bytes, size_bytes, &sim->task, &model, &errors, &err), CG_OK, "%s", err.message);
    cr_assert_eq(cg_network_create(model, &sim->task, &sim->network, &err), CG_OK, "%s", err.message);
    const cg_run_options options = cg_run_defaults(sim->network, -1);
    cr_assert_eq(cg_run_create(sim->network, &options, &sim->task, &sim->run, &err), CG_OK, "%s", err.message);
    sim->model = model;
}

static void advance_to_report(simulation *sim)
{
    cg_error err = {0};
    do {
        cr_assert_eq(cg_run_step(sim->run, &sim->now, &err), CG_OK, "%s", err.message);
        cr_assert(sim->now->converged, "at %d s", sim->now->time_s);
    } while (!sim->now->is_report_time && !sim->now->is_last);
}

static void compare_instants(const simulation *a, const simulation *b)
{
    cr_assert_eq(a->now->time_s, b->now->time_s);
    for (int i = 0; i < a->model->node_count; i++) {
        const cg_node *node = &a->model->nodes[i];
        const double head_ft = a->now->head_ft[i],
                     other_ft = b->now->head_ft[inp_node(b->model, node->id) - b->model->nodes];
        if (!(fabs(head_ft - other_ft) <= HEAD_TOLERANCE_FT))
            cr_assert_fail("%s at %d s: head %.9g ft, not %.9g", node->id, a->now->time_s, other_ft, head_ft);
        const double pressure_m = 0.3048 * (head_ft - node->elevation_ft);
        if (i < a->model->junction_count && (pressure_m < 20 || pressure_m > 90))
            cr_assert_fail("%s has %g m of pressure, which no town would", node->id, pressure_m);
    }
    for (int i = 0; i < a->model->link_count; i++) {
        const char *id = a->model->links[i].id;
        const double flow_cfs = a->now->flow_cfs[i],
                     other_cfs = b->now->flow_cfs[inp_link(b->model, id) - b->model->links];
        if (!(fabs(flow_cfs - other_cfs) <= FLOW_TOLERANCE_CFS))
            cr_assert_fail("%s at %d s: flow %.9g cfs, not %.9g", id, a->now->time_s, other_cfs, flow_cfs);
    }
}

Test(inp_hydraulics, saving_and_units_do_not_change_heads_or_flows)
{
    for (int seed = 0; seed < 2 * CG_FLOW_UNIT_COUNT; seed++) {
        cg_generate_options options = inp_full_town(200, seed);
        options.headloss = seed % 3;
        const char *clean = inp_generate(&options);
        options.flow_code = seed % CG_FLOW_UNIT_COUNT;
        size_t size_bytes = 0;
        const char *rewritten = inp_rewrite(inp_generate(&options), seed, &size_bytes);
        simulation sims[2] = {0};
        start(&sims[0], clean, strlen(clean));
        start(&sims[1], rewritten, size_bytes);
        do {
            advance_to_report(&sims[0]);
            advance_to_report(&sims[1]);
            compare_instants(&sims[0], &sims[1]);
        } while (!sims[0].now->is_last);
        cr_expect_eq(sims[0].now->time_s, 3600 * options.duration_h);
        for (int i = 0; i < 2; i++) {
            cg_run_destroy(sims[i].run);
            cg_network_destroy(sims[i].network);
        }
    }
}
