// [QUALITY], [SOURCES], [MIXING] and [REACTIONS].
#include "water/document/sections.h"
#include "water/model/names.h"

#include <math.h>

void cg_inp_find_trace_node(cg_inp *in)
{
    if (in->model->quality.mode != CG_QUALITY_TRACE)
        return;
    in->line = in->written.trace_line;
    in->fields[0] = in->written.trace_node;
    in->model->quality.trace_node = cg_inp_lookup(in, 0, CG_NODES);
}

// Finds a node or link on a line that EPANET would skip without a word if there were none.
static int find_or_skip(cg_inp *in, int field, cg_name_space space)
{
    const int index = cg_names_find(in->model->names, space, in->fields[field]);
    if (index != CG_NONE && cg_inp_is_known(in, space, index))
        return index;
    cg_inp_notice(in, "ignored_input", "'%.*s' is not defined%s, so as in EPANET this line of [%s] is skipped",
                  CG_INP_SHOW(in->fields[field]), index == CG_NONE ? "" : " until further down",
                  cg_inp_section_name(in->block->section));
    return CG_NONE;
}

static void set_quality(cg_inp *in, int node, double value)
{
    in->model->nodes[node].initial_quality = value;
}

void cg_inp_read_quality(cg_inp *in)
{
    double value = 0;
    if (in->field_count < 2 ||
        !cg_inp_number(in, in->field_count == 2 ? 1 : 2, CG_INP_NOT_NEGATIVE, "initial quality", &value))
        return;
    if (in->field_count > 2) {
        cg_inp_each_in_range(in, 0, CG_NODES, set_quality, value);
        return;
    }
    const int node = cg_inp_lookup(in, 0, CG_NODES);
    if (node != CG_NONE)
        set_quality(in, node, value);
}

void cg_inp_read_source(cg_inp *in)
{
    static const char *const TYPES[] = {"CONCEN", "MASS", "SETPOINT", "FLOWPACED", NULL};
    const int index = cg_inp_needs(in, 2, "node type strength") ? cg_inp_lookup(in, 0, CG_NODES) : CG_NONE;
    if (index == CG_NONE)
        return;
    cg_node *node = &in->model->nodes[index];
    const bool has_type = !cg_inp_parse(in->fields[1], &node->source_strength);
    const int type = has_type ? cg_inp_choose(in, 1, TYPES, "a type of source") : 0;
    if (type == CG_NONE || !cg_inp_needs(in, 2 + has_type, "node type strength"))
        return;
    node->source_type = (cg_source_type)(CG_SOURCE_CONCENTRATION + type);
    cg_inp_number(in, 1 + has_type, CG_INP_SIGNED, "source strength", &node->source_strength);
    node->source_pattern = cg_inp_optional(in, 2 + has_type, CG_PATTERNS);
}

void cg_inp_read_mixing(cg_inp *in)
{
    static const char *const MODELS[] = {"MIXED", "2COMP", "FIFO", "LIFO", NULL};
    const int node = in->field_count >= 2 ? cg_inp_lookup(in, 0, CG_NODES) : CG_NONE;
    if (node < in->model->junction_count)
        return;
    cg_tank *tank = &in->model->tanks[node - in->model->junction_count];
    const int mixing = cg_inp_choose(in, 1, MODELS, "a mixing model");
    double fraction = 0;
    if (mixing == CG_MIX_TWO_ZONES && in->field_count == 3)
        cg_inp_number(in, 2, CG_INP_NOT_NEGATIVE, "mixing fraction", &fraction);
    if (mixing == CG_NONE || tank->area_ft2 == 0)
        return;
    tank->mixing = (cg_mixing)mixing;
    tank->mixing_fraction = fraction > 0 ? fraction : 1;
}

static void set_bulk(cg_inp *in, int link, double value)
{
    in->model->links[link].bulk_per_day = value;
}

static void set_wall(cg_inp *in, int link, double value)
{
    in->model->links[link].wall_per_day = value;
}

static void set_tank(cg_inp *in, int node, double value)
{
    if (node >= in->model->junction_count)
        in->model->tanks[node - in->model->junction_count].bulk_per_day = value;
}

enum { BULK, WALL, TANK, ORDER, GLOBAL, LIMITING, ROUGHNESS };

static void read_order(cg_inp *in, double order)
{
    cg_quality_options *quality = &in->model->quality;
    const int place = cg_inp_choose(in, 1, (const char *const[]){"BULK", "WALL", "TANK", NULL}, "a kind of reaction");
    if (place == BULK)
        quality->bulk_order = order;
    else if (place == TANK)
        quality->tank_order = order;
    else if (place == WALL && order != 0 && order != 1)
        cg_inp_fault(in, "the order of a wall reaction must be 0 or 1, not %g", order);
    else if (place == WALL)
        quality->wall_order = (int)order;
}

static void read_own_coefficient(cg_inp *in, int word, double value)
{
    static void (*const SETTERS[])(cg_inp *, int, double) = {set_bulk, set_wall, set_tank};
    const cg_name_space space = word == TANK ? CG_NODES : CG_LINKS;
    if (in->field_count > 3) {
        cg_inp_each_in_range(in, 1, space, SETTERS[word], value);
        return;
    }
    const int index = find_or_skip(in, 1, space);
    if (index != CG_NONE)
        SETTERS[word](in, index, value);
}

void cg_inp_read_reaction(cg_inp *in)
{
    static const char *const WORDS[] = {"BULK", "WALL", "TANK", "ORDER", "GLOBal", "LIMITing", "ROUGhness", NULL};
    const int word = in->field_count >= 3 ? cg_inp_choose(in, 0, WORDS, "a keyword of [REACTIONS]") : CG_NONE;
    double value = 0;
    if (word == CG_NONE || !cg_inp_number(in, in->field_count - 1, CG_INP_SIGNED, "reaction value", &value))
        return;
    if (word == ORDER) {
        read_order(in, value);
    } else if (word == GLOBAL) {
        const int place = cg_inp_choose(in, 1, (const char *const[]){"BULK", "WALL", NULL}, "a global coefficient");
        *(place == BULK ? &in->bulk_per_day : &in->wall_per_day) = value;
    } else if (word == LIMITING) {
        in->model->quality.limiting_potential = value;
    } else if (word == ROUGHNESS) {
        in->model->quality.roughness_correlation = value;
        in->correlation_line = in->line;
    } else {
        read_own_coefficient(in, word, value);
    }
}

static void set_default_wall(cg_inp *in, cg_link *pipe)
{
    const cg_model *model = in->model;
    pipe->wall_is_correlated = model->quality.roughness_correlation != 0;
    pipe->wall_per_day = pipe->wall_is_correlated ? cg_model_wall_per_day(model, pipe) : in->wall_per_day;
    if (!pipe->wall_is_correlated || pipe->wall_per_day != 0 || model->quality.mode != CG_QUALITY_CHEMICAL ||
        model->options.headloss != CG_DARCY_WEISBACH || pipe->roughness == 0)
        return;
    in->line = in->correlation_line;
    cg_inp_fault(in, "the roughness correlation divides by zero for pipe '%s', whose roughness equals its diameter",
                 pipe->id);
}

// A coefficient that the file has not set is NaN until here.
void cg_inp_finish_reactions(cg_inp *in)
{
    cg_model *model = in->model;
    model->quality.bulk_per_day = in->bulk_per_day;
    model->quality.wall_per_day = in->wall_per_day;
    for (cg_link *link = model->links; link < model->links + model->link_count; link++) {
        if (link->type > CG_PIPE)
            link->bulk_per_day = link->wall_per_day = 0;
        link->has_own_bulk = !isnan(link->bulk_per_day);
        link->has_own_wall = !isnan(link->wall_per_day);
        if (!link->has_own_bulk)
            link->bulk_per_day = in->bulk_per_day;
        if (!link->has_own_wall)
            set_default_wall(in, link);
    }
    for (cg_tank *tank = model->tanks; tank < model->tanks + model->tank_count; tank++) {
        tank->has_own_bulk = !isnan(tank->bulk_per_day);
        if (!tank->has_own_bulk)
            tank->bulk_per_day = in->bulk_per_day;
    }
}
