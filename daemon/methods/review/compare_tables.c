// The differences in pressure and flow, over every element that any of the variants has.
#include "methods/network/describe.h"
#include "methods/review/compare.h"
#include "methods/review/review.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const cg_model *model_of(const cg_comparison *c, int variant)
{
    return &c->variants[variant].edited.model;
}

// The first variant that has the element, and its index there.
static int first_owner(const cg_comparison *c, cg_name_space space, const char *id, int *index)
{
    int v = 0;
    while ((*index = cg_model_find(model_of(c, v), space, id)) == CG_NONE)
        v++;
    return v;
}

// Sets places[variant][node], for the variant that has the node first.
static void unite_nodes(const cg_comparison *c, bool takes_tanks, cg_model *all, int *const *places)
{
    for (int v = 0; v < c->count; v++) {
        const cg_model *model = model_of(c, v);
        const int end = takes_tanks ? model->node_count : model->junction_count;
        for (int n = takes_tanks ? model->junction_count : 0, index; n < end; n++) {
            if (first_owner(c, CG_NODES, model->nodes[n].id, &index) != v)
                continue;
            if (takes_tanks)
                all->tanks[all->tank_count++] = model->tanks[n - model->junction_count];
            places[v][n] = all->node_count;
            cg_node node = model->nodes[n];
            node.first_demand = all->demand_count;
            for (int i = 0; i < node.demand_count; i++)
                all->demands[all->demand_count++] = model->demands[model->nodes[n].first_demand + i];
            all->nodes[all->node_count++] = node;
        }
    }
}

static void unite_links(const cg_comparison *c, int v, cg_model *all, int *const *places)
{
    const cg_model *model = model_of(c, v);
    for (int k = 0, index; k < model->link_count; k++) {
        cg_link link = model->links[k];
        if (first_owner(c, CG_LINKS, link.id, &index) != v)
            continue;
        for (int end = 0; end < 2; end++) {
            int *node = end ? &link.to : &link.from;
            const int owner = first_owner(c, CG_NODES, model->nodes[*node].id, &index);
            *node = all->link_ends[2 * all->link_count + end] = places[owner][index];
        }
        link.first_vertex = all->vertex_count;
        for (int i = 0; i < link.vertex_count; i++)
            all->vertices[all->vertex_count++] = model->vertices[model->links[k].first_vertex + i];
        all->pipe_count += link.type <= CG_PIPE;
        all->pump_count += link.type == CG_PUMP;
        all->links[all->link_count++] = link;
    }
}

// The result is good only for IDs, topology, coordinates and values.
static cg_status unite(cg_comparison *c, cg_model *all, cg_error *err)
{
    size_t nodes = 0, tanks = 0, links = 0, vertices = 0, demands = 0;
    int *places[1 + CG_MOST_PLANS];
    for (int v = 0; v < c->count; v++) {
        const cg_model *model = model_of(c, v);
        nodes += (size_t)model->node_count;
        demands += (size_t)model->demand_count;
        tanks += (size_t)model->tank_count;
        links += (size_t)model->link_count;
        vertices += (size_t)model->vertex_count;
        places[v] = cg_study_alloc(&c->memory, (size_t)model->node_count, sizeof(int), err);
        if (!places[v])
            return err->status;
    }
    *all = *model_of(c, 0);
    all->node_count = all->tank_count = all->link_count = all->vertex_count = all->pipe_count = all->pump_count = 0;
    all->demand_count = 0;
    all->demands = cg_study_alloc(&c->memory, demands, sizeof *all->demands, err);
    all->nodes = cg_study_alloc(&c->memory, nodes, sizeof *all->nodes, err);
    all->tanks = cg_study_alloc(&c->memory, tanks, sizeof *all->tanks, err);
    all->links = cg_study_alloc(&c->memory, links, sizeof *all->links, err);
    all->link_ends = cg_study_alloc(&c->memory, 2 * links, sizeof *all->link_ends, err);
    all->vertices = cg_study_alloc(&c->memory, vertices, sizeof *all->vertices, err);
    if (!all->nodes || !all->tanks || !all->links || !all->link_ends || !all->vertices || !all->demands)
        return err->status;
    unite_nodes(c, false, all, places);
    all->junction_count = all->node_count;
    unite_nodes(c, true, all, places);
    for (int v = 0; v < c->count; v++)
        unite_links(c, v, all, places);
    return CG_OK;
}

// A link that a variant lacks carries nothing there, and one that is written the other way round changes sign.
static double value_in(const cg_comparison *c, int v, const cg_model *all, cg_name_space space, int element)
{
    const cg_model *model = model_of(c, v);
    const int index = cg_model_find(model, space, cg_element_id(all, space, element));
    if (space == CG_NODES)
        return index == CG_NONE ? NAN : c->variants[v].min_pressure_ft[index] * all->units.pressure_per_ft;
    if (index == CG_NONE)
        return 0;
    const bool is_turned =
        strcmp(model->nodes[model->links[index].to].id, all->nodes[all->links[element].from].id) == 0;
    return (is_turned ? -1 : 1) * c->variants[v].mean_flow_cfs[index] * all->units.flow_per_cfs;
}

static void write_cut_off(const cg_comparison *c, int v, const cg_model *all, double *times_s)
{
    char name[128];
    for (int e = 0; e < all->node_count; e++) {
        const int n = cg_model_find(model_of(c, v), CG_NODES, all->nodes[e].id);
        const int at_s = n == CG_NONE ? CG_NONE : c->variants[v].cut_off_at_s[n];
        times_s[e] = at_s == CG_NONE ? NAN : (double)at_s;
    }
    snprintf(name, sizeof name, v == 0 ? "cut_off_at" : "cut_off_at:%s", c->variants[v].name);
    cg_write_doubles(c->call->result, name, times_s, (size_t)all->node_count);
}

static void chart_largest(cg_comparison *c, const cg_model *all, cg_name_space space, const double *changes)
{
    const int count = space == CG_NODES ? all->junction_count : all->link_count;
    int largest = CG_NONE, *charted_count = &c->charted.counts[space];
    for (int e = 0; e < count; e++)
        if (fabs(changes[e]) > (largest == CG_NONE ? 0 : fabs(changes[largest])))
            largest = e;
    for (int i = 0; largest != CG_NONE && i < *charted_count; i++)
        if (c->charted.ids[space][i] == cg_element_id(all, space, largest))
            return;
    if (largest != CG_NONE)
        c->charted.ids[space][(*charted_count)++] = cg_element_id(all, space, largest);
}

static cg_status write_table(cg_comparison *c, const cg_model *all, cg_name_space space, cg_error *err)
{
    cg_writer *writer = c->call->result;
    const bool are_nodes = space == CG_NODES, is_chosen = c->charted.counts[space] > 0;
    const int count = are_nodes ? all->node_count : all->link_count;
    const char *quantity = are_nodes ? "min_pressure" : "mean_flow";
    double *base = cg_study_alloc(&c->memory, (size_t)count, 3 * sizeof *base, err);
    if (!base)
        return err->status;
    double *values = base + count, *changes = values + count;
    cg_write_object(writer, are_nodes ? "node_table" : "link_table");
    cg_write_list(writer, are_nodes ? "node" : "link");
    for (int e = 0; e < count; e++) {
        cg_write_string(writer, NULL, cg_element_id(all, space, e));
        base[e] = value_in(c, 0, all, space, e);
    }
    cg_write_end(writer);
    cg_write_doubles(writer, quantity, base, (size_t)count);
    for (int v = 1; v < c->count; v++) {
        char name[128];
        for (int e = 0; e < count; e++) {
            values[e] = value_in(c, v, all, space, e);
            changes[e] = are_nodes ? values[e] - base[e] : fabs(values[e]) - fabs(base[e]);
        }
        snprintf(name, sizeof name, "%s:%s", quantity, c->variants[v].name);
        cg_write_doubles(writer, name, values, (size_t)count);
        snprintf(name, sizeof name, "%s_change:%s", are_nodes ? "pressure" : "flow", c->variants[v].name);
        cg_write_doubles(writer, name, changes, (size_t)count);
        for (int e = 0; are_nodes && e < count; e++) // no fall is larger than to be cut off
            if (isnan(values[e]) && !isnan(base[e]) &&
                cg_model_find(model_of(c, v), space, all->nodes[e].id) != CG_NONE)
                changes[e] = -INFINITY;
        if (!is_chosen)
            chart_largest(c, all, space, changes);
    }
    for (int v = 0; are_nodes && v < c->count; v++)
        write_cut_off(c, v, all, values);
    cg_write_end(writer);
    return CG_OK;
}

cg_status cg_compare_write_tables(cg_comparison *c, bool with_map, cg_error *err)
{
    cg_model all = {0};
    char rank[128];
    CG_TRY(unite(c, &all, err));
    CG_TRY(write_table(c, &all, CG_NODES, err));
    CG_TRY(write_table(c, &all, CG_LINKS, err));
    snprintf(rank, sizeof rank, "pressure_change:%s", c->variants[1].name);
    cg_review_write_rank(c->call->result, rank, "low");
    const int parts = CG_INCLUDE_IDS | CG_INCLUDE_TOPOLOGY | CG_INCLUDE_COORDINATES | CG_INCLUDE_VALUES;
    return with_map ? cg_network_describe(c->call, &all, parts, err) : CG_OK;
}
