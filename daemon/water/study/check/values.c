// Values that are implausible by themselves.
#include "water/study/check/checker.h"

#include <math.h>

// Modellers join a tank or a pump with a short pipe of a huge diameter and a made-up roughness.
static const double connector_ft = 100;

// Beyond the inner bounds a value is unusual, and beyond the outer ones no pipe has it.
typedef struct bounds {
    double impossible_below, least, most, impossible_above;
} bounds;

static bool is_unusual(const bounds *b, double value)
{
    return value < b->least || value > b->most;
}

static cg_check_finding out_of_bounds(cg_check_finding finding, const bounds *b, double value)
{
    if (value < b->impossible_below || value > b->impossible_above)
        finding.severity = CG_SEVERITY_ERROR;
    return finding;
}

static void check_diameter(cg_checker *c, int k)
{
    static const bounds feet = {0.01, 0.04, 10, 20};
    const cg_link *link = &c->model->links[k];
    const cg_units *units = &c->model->units;
    const double ft = link->diameter_ft, mm_per_inch = 25.4;
    const bool is_large = ft > feet.most;
    if (!is_unusual(&feet, ft) || (is_large && link->length_ft <= connector_ft))
        return;
    const char *hint = "";
    if (is_large && !units->si && !is_unusual(&feet, ft / mm_per_inch))
        hint = "; is it in millimetres?";
    else if (!is_large && units->si)
        hint = !is_unusual(&feet, ft * mm_per_inch) ? "; is it in inches?"
               : !is_unusual(&feet, ft * 1000)      ? "; is it in metres?"
                                                    : "";
    // A hair-thin pipe is the customary stand-in for one that is not built yet.
    const bool stands_in = ft * units->diameter_per_ft <= 0.001;
    cg_check_add(c, out_of_bounds(CG_AT_LINK(WARNING, "diameter", k), &feet, stands_in ? feet.least : ft),
                 "pipe '%s' has a diameter of %g %s%s", link->id, ft * units->diameter_per_ft, units->si ? "mm" : "in",
                 hint);
}

static void check_roughness(cg_checker *c, int k)
{
    static const struct {
        const char *name;
        bounds bounds;
    } laws[] = {[CG_HAZEN_WILLIAMS] = {"Hazen-Williams C", {5, 30, 170, 500}},
                [CG_DARCY_WEISBACH] = {"Darcy-Weisbach roughness", {0, 0, 0.07, 0.25}},
                [CG_CHEZY_MANNING] = {"Manning's n", {0, 0.006, 0.05, 1}}};
    const cg_link *link = &c->model->links[k];
    const int law = c->model->options.headloss;
    const bounds *b = &laws[law].bounds;
    const bool is_smooth = (link->roughness > b->most) == (law == CG_HAZEN_WILLIAMS);
    if (!is_unusual(b, link->roughness) || (is_smooth && link->length_ft <= connector_ft))
        return;
    const double written = link->roughness * c->model->units.roughness_per_internal;
    const char *hint = "";
    if (law == CG_HAZEN_WILLIAMS)
        hint = written < b->impossible_below ? "; is it a Darcy-Weisbach roughness?" : ", where 60 to 150 is usual";
    else if (!is_unusual(&laws[CG_HAZEN_WILLIAMS].bounds, written))
        hint = "; is it a Hazen-Williams C?";
    cg_check_add(c, out_of_bounds(CG_AT_LINK(WARNING, "roughness", k), b, link->roughness),
                 "pipe '%s' has a %s of %g%s", link->id, laws[law].name, written, hint);
}

static double base_demand_cfs(const cg_model *model, int junction)
{
    const cg_node *node = &model->nodes[junction];
    double sum = 0;
    for (int d = 0; d < node->demand_count; d++)
        sum += model->demands[node->first_demand + d].base_cfs;
    return sum;
}

static void check_demands(cg_checker *c)
{
    const cg_model *model = c->model;
    const double per_cfs = model->units.flow_per_cfs;
    double total_cfs = 0;
    int customer_count = 0;
    for (int j = 0; j < model->junction_count; j++) {
        total_cfs += fmax(base_demand_cfs(model, j), 0);
        customer_count += base_demand_cfs(model, j) > 0;
    }
    for (int j = 0; j < model->junction_count; j++) {
        const double cfs = base_demand_cfs(model, j);
        if (cfs < 0)
            cg_check_add(c, CG_AT_NODE(WARNING, "negative_demand", j),
                         "junction '%s' has a demand of %g %s, so it puts water in", model->nodes[j].id, cfs * per_cfs,
                         model->units.flow_name);
        else if (customer_count >= 50 && cfs > total_cfs / 2)
            cg_check_add(c, CG_AT_NODE(WARNING, "large_demand", j),
                         "junction '%s' has a demand of %g %s, more than the other %d customers together",
                         model->nodes[j].id, cfs * per_cfs, model->units.flow_name, customer_count - 1);
    }
}

static void check_tanks(cg_checker *c)
{
    const cg_model *model = c->model;
    const double widest_ft = 1000, deepest_ft = 330, per_ft = model->units.length_per_ft;
    for (int t = 0; t < model->tank_count; t++) {
        const cg_tank *tank = &model->tanks[t];
        const int node = model->junction_count + t;
        const double diameter_ft = sqrt(4 * tank->area_ft2 / M_PI), range_ft = tank->max_head_ft - tank->min_head_ft;
        if (tank->area_ft2 > 0 && (diameter_ft > widest_ft || range_ft > deepest_ft || range_ft == 0))
            cg_check_add(c, CG_AT_NODE(WARNING, "tank_size", node),
                         "tank '%s' is %g %s across, with %g %s between its lowest and highest levels",
                         model->nodes[node].id, diameter_ft * per_ft, model->units.length_name, range_ft * per_ft,
                         model->units.length_name);
    }
}

void cg_check_values(cg_checker *c)
{
    for (int k = 0; k < c->model->link_count; k++) {
        if (c->model->links[k].type > CG_PIPE)
            continue;
        check_diameter(c, k);
        check_roughness(c, k);
    }
    check_demands(c);
    check_tanks(c);
}
