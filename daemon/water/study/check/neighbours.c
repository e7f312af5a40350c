// Elevations, coordinates and lengths that are at odds with those around them.
#include "water/study/check/checker.h"

#include <math.h>

// How a node stands to its neighbours in one respect.
typedef struct standing {
    int link_count, far_count;
    int nearest; // the neighbour that differs least
    double least_gap;
} standing;

static void note_link(standing *standings, const cg_link *link, double gap, bool is_far)
{
    for (int end = 0; end < 2; end++) {
        standing *s = &standings[end ? link->to : link->from];
        if (s->link_count++ == 0 || gap < s->least_gap) {
            s->least_gap = gap;
            s->nearest = end ? link->from : link->to;
        }
        s->far_count += is_far;
    }
}

// A dead end is not blamed for hanging on a node that is far from all of its own neighbours.
static bool is_outlier(const standing *standings, int node)
{
    const standing *s = &standings[node], *next = &standings[s->nearest];
    if (s->link_count == 0 || s->far_count < s->link_count)
        return false;
    return next->far_count < next->link_count || next->link_count <= s->link_count;
}

static double rise_ft(const cg_model *model, const cg_link *link)
{
    if (link->type > CG_PIPE || link->from >= model->junction_count || link->to >= model->junction_count)
        return NAN;
    return fabs(model->nodes[link->from].elevation_ft - model->nodes[link->to].elevation_ft);
}

static void check_elevations(cg_checker *c, double *scratch)
{
    const cg_model *model = c->model;
    const double least_step_ft = 100, clear_of_zero_ft = 10, per_ft = model->units.length_per_ft;
    standing *standings = cg_check_alloc(c, model->node_count, sizeof *standings);
    if (!standings)
        return;
    int count = 0;
    for (const cg_link *link = model->links; link < model->links + model->link_count; link++)
        if (!isnan(rise_ft(model, link)))
            scratch[count++] = rise_ft(model, link);
    const double step_ft = fmax(least_step_ft, 6 * cg_check_quantile(scratch, count, 0.9));
    for (const cg_link *link = model->links; link < model->links + model->link_count; link++) {
        const double ft = rise_ft(model, link);
        if (!isnan(ft))
            note_link(standings, link, ft, ft > step_ft || ft > fmax(link->length_ft, least_step_ft));
    }
    for (int j = 0; j < model->junction_count; j++) {
        const cg_node *node = &model->nodes[j], *nearest = &model->nodes[standings[j].nearest];
        const bool is_blank = node->elevation_ft == 0 && standings[j].least_gap > clear_of_zero_ft;
        if (is_blank || is_outlier(standings, j))
            cg_check_add(
                c, CG_AT_NODE(WARNING, "elevation", j),
                "junction '%s' has an elevation of %g %s, and the closest among its neighbours is %g, at '%s'%s",
                node->id, node->elevation_ft * per_ft, model->units.length_name, nearest->elevation_ft * per_ft,
                nearest->id, is_blank ? "; was it left out?" : "");
    }
}

static double distance(cg_point a, cg_point b)
{
    const double apart = hypot(a.x - b.x, a.y - b.y);
    return isfinite(apart) || isnan(a.x) || isnan(b.x) ? apart : HUGE_VAL;
}

static double drawn_length(const cg_model *model, const cg_link *link)
{
    cg_point last = model->nodes[link->from].position;
    double sum = 0;
    for (int v = link->first_vertex; v < link->first_vertex + link->vertex_count; last = model->vertices[v++])
        sum += distance(last, model->vertices[v]);
    return sum + distance(last, model->nodes[link->to].position);
}

// What is usual for the network's pipes; NaN where there is nothing to go by.
typedef struct usual {
    double length_ft, long_ft;
    double drawn_per_ft, long_drawn;
    bool is_to_scale;
} usual;

static usual find_usual(const cg_model *model, double *scratch)
{
    usual u = {0};
    int count = 0;
    for (const cg_link *link = model->links; link < model->links + model->link_count; link++)
        if (link->type <= CG_PIPE)
            scratch[count++] = link->length_ft;
    u.length_ft = cg_check_quantile(scratch, count, 0.5);
    u.long_ft = count ? scratch[(int)(0.9 * (count - 1))] : NAN;
    count = 0;
    for (const cg_link *link = model->links; link < model->links + model->link_count; link++)
        if (link->type <= CG_PIPE && drawn_length(model, link) > 0)
            scratch[count++] = drawn_length(model, link) / link->length_ft;
    u.drawn_per_ft = cg_check_quantile(scratch, count, 0.5);
    u.is_to_scale = count >= 10 && scratch[count - 1 - count / 10] < 1.5 * scratch[count / 10];
    u.long_drawn = u.long_ft * u.drawn_per_ft;
    return u;
}

static void check_coordinates(cg_checker *c, const usual *u, standing *standings)
{
    const cg_model *model = c->model;
    for (const cg_link *link = model->links; link < model->links + model->link_count; link++) {
        const double apart = distance(model->nodes[link->from].position, model->nodes[link->to].position);
        const double expected = fmax(link->length_ft * u->drawn_per_ft, u->long_drawn);
        if (!isnan(apart))
            note_link(standings, link, apart, apart > (u->is_to_scale ? 5 : 20) * expected);
    }
    for (int n = 0; n < model->node_count; n++) {
        const cg_node *node = &model->nodes[n], *nearest = &model->nodes[standings[n].nearest];
        if (is_outlier(standings, n))
            cg_check_add(c, CG_FINDING(WARNING, "coordinates", c->position_lines[n], CG_NODES, n),
                         "node '%s' is drawn at (%.10g, %.10g), far from its nearest neighbour '%s' at (%.10g, %.10g)",
                         node->id, node->position.x, node->position.y, nearest->id, nearest->position.x,
                         nearest->position.y);
        else if (isnan(node->position.x) && !isnan(u->drawn_per_ft))
            cg_check_add(c, CG_AT_NODE(NOTE, "no_coordinates", n), "node '%s' has no coordinates", node->id);
    }
}

static void check_lengths(cg_checker *c, const usual *u, const standing *places)
{
    const cg_model *model = c->model;
    const double factor = u->is_to_scale ? 3 : 20, per_ft = model->units.length_per_ft;
    const double least_gap_ft = u->is_to_scale ? u->length_ft : 3 * u->long_ft;
    const char *unit = model->units.length_name;
    for (int k = 0; k < model->link_count; k++) {
        const cg_link *link = &model->links[k];
        if (link->type > CG_PIPE || is_outlier(places, link->from) || is_outlier(places, link->to))
            continue;
        const double ft = link->length_ft, drawn_ft = drawn_length(model, link) / u->drawn_per_ft;
        if (isnan(drawn_ft) && ft > 30 * u->long_ft)
            cg_check_add(c, CG_AT_LINK(WARNING, "length", k), "pipe '%s' is %g %s long, and nine in ten are at most %g",
                         link->id, ft * per_ft, unit, u->long_ft * per_ft);
        else if (fabs(ft - drawn_ft) > least_gap_ft && fmax(ft, drawn_ft) > factor * fmin(ft, drawn_ft))
            cg_check_add(c, CG_AT_LINK(WARNING, "length", k),
                         "pipe '%s' is %g %s long, but about %.0f %s at the scale of the map", link->id, ft * per_ft,
                         unit, drawn_ft * per_ft, unit);
    }
}

void cg_check_neighbours(cg_checker *c)
{
    double *scratch = cg_check_alloc(c, c->model->link_count, sizeof *scratch);
    standing *places = cg_check_alloc(c, c->model->node_count, sizeof *places);
    if (!scratch || !places)
        return;
    check_elevations(c, scratch);
    const usual u = find_usual(c->model, scratch);
    check_coordinates(c, &u, places);
    check_lengths(c, &u, places);
}
