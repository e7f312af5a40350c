#include "tests/unit/quality_rig.h"

#include <criterion/criterion.h>

void rig_init(quality_rig *rig, cg_quality_mode mode)
{
    *rig = (quality_rig){
        .tanks = {{.area_ft2 = 100, .initial_volume_ft3 = RIG_TANK_FT3, .max_volume_ft3 = RIG_TANK_MAX_FT3}},
        .links = {{.type = CG_PIPE, .from = RIG_RESERVOIR, .to = RIG_INLET, .diameter_ft = 1},
                  {.type = CG_TCV, .from = RIG_INLET, .to = RIG_TANK, .diameter_ft = 1},
                  {.type = CG_TCV, .from = RIG_TANK, .to = RIG_OUTLET, .diameter_ft = 1}},
        .duration_s = CG_MAX_TIME_S,
    };
    rig->links[RIG_SUPPLY].length_ft = RIG_PIPE_FT3 / 0.785398; // EPANET's pi / 4
    for (int i = 0; i < RIG_NODE_COUNT; i++)
        rig->nodes[i].source_pattern = CG_NONE;
    rig->model = (cg_model){
        .units.length_per_ft = 1,
        .options.viscosity_ft2_per_s = 1.1e-5,
        .times = {.report_step_s = 3600, .quality_step_s = RIG_STEP_S, .pattern_step_s = 3600},
        .quality = {.mode = mode, .trace_node = RIG_RESERVOIR, .bulk_order = 1, .tank_order = 1, .wall_order = 1},
        .node_count = RIG_NODE_COUNT,
        .junction_count = 2,
        .tank_count = 2,
        .link_count = RIG_LINK_COUNT,
        .nodes = rig->nodes,
        .tanks = rig->tanks,
        .links = rig->links,
    };
}

void rig_release(quality_rig *rig)
{
    cg_quality_destroy(rig->quality);
    cg_quirk_log_destroy(rig->quirks);
    rig->quality = NULL;
    rig->quirks = NULL;
}

void rig_set_flows(quality_rig *rig, double supply_cfs, double fill_cfs, double drain_cfs)
{
    rig->flow_cfs[RIG_SUPPLY] = supply_cfs;
    rig->flow_cfs[RIG_FILL] = fill_cfs;
    rig->flow_cfs[RIG_DRAIN] = drain_cfs;
    rig->demand_cfs[RIG_INLET] = supply_cfs - fill_cfs;
    rig->demand_cfs[RIG_OUTLET] = drain_cfs;
}

static void describe_own_coefficients(quality_rig *rig)
{
    for (int k = 0; k < RIG_LINK_COUNT; k++)
        rig->links[k].has_own_bulk = rig->links[k].has_own_wall = true;
    rig->tanks[0].has_own_bulk = true;
    rig->volume_ft3[0] = rig->tanks[0].initial_volume_ft3;
}

cg_status rig_try(quality_rig *rig, int length_s)
{
    if (!rig->quality) {
        rig->quirks = cg_quirk_log_create(&rig->model);
        cr_assert_not_null(rig->quirks);
        describe_own_coefficients(rig);
        const cg_run_options run = {.duration_s = rig->duration_s, .report_start_s = rig->report_start_s};
        CG_TRY(cg_quality_create(&rig->model, &rig->model, &run, &(cg_quality_criteria){0}, rig->quirks, &rig->task,
                                 &rig->quality, &rig->err));
    }
    // The first instant takes no time, and only hands over the flows.
    cg_instant instant = {
        .time_s = rig->time_s, .flow_cfs = rig->flow_cfs, .demand_cfs = rig->demand_cfs, .volume_ft3 = rig->volume_ft3};
    CG_TRY(cg_quality_advance(rig->quality, &instant, &rig->err));
    instant.time_s = rig->time_s += length_s;
    return cg_quality_advance(rig->quality, &instant, &rig->err);
}

void rig_run(quality_rig *rig, int length_s)
{
    cr_assert_eq(rig_try(rig, length_s), CG_OK, "%s", rig->err.message);
}

double rig_value(const quality_rig *rig, cg_field field, int element)
{
    double value = 0;
    cg_quality_values(rig->quality, field, &element, 1, &value);
    return value;
}

void rig_expect_node(const quality_rig *rig, int node, double expected)
{
    double found = rig_value(rig, CG_FIELD_NODE_QUALITY, node);
    cr_expect_float_eq(found, expected, RIG_ROUNDING, "node %d at %d s is %.12g, not %.12g", node, rig->time_s, found,
                       expected);
}

void rig_expect_balanced(const quality_rig *rig)
{
    double ratio = cg_quality_balance(rig->quality).ratio;
    cr_expect_float_eq(ratio, 1, RIG_ROUNDING, "the mass ratio is %.12g", ratio);
}
