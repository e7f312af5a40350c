// [PIPES], [VALVES] and [LEAKAGE].
#include "water/document/sections.h"

#include <math.h>

cg_link *cg_inp_add_link(cg_inp *in, int type, int least_fields)
{
    if (in->field_count < least_fields) {
        cg_inp_notice(in, "ignored_input", "'%.*s' has too few fields for a line of [%s], and is skipped as in EPANET",
                      CG_INP_SHOW(cg_inp_trim(in->whole)), cg_inp_section_name(in->block->section));
        return NULL;
    }
    const char *id = cg_inp_define(in, CG_LINKS);
    if (!id)
        return NULL;
    cg_link *link = &in->model->links[in->model->link_count++];
    *link = (cg_link){.id = id,
                      .type = type,
                      .pump = CG_NONE,
                      .curve = CG_NONE,
                      .state = CG_OPEN,
                      .setting = CG_NO_SETTING,
                      .bulk_per_day = NAN,
                      .wall_per_day = NAN};
    link->from = cg_inp_lookup(in, 1, CG_NODES);
    link->to = cg_inp_lookup(in, 2, CG_NODES);
    if (link->from == link->to && link->from != CG_NONE)
        cg_inp_fault(in, "link '%s' starts and ends at the same node, '%.*s'", id, CG_INP_SHOW(in->fields[1]));
    return link;
}

typedef struct pipe_sizes {
    double length, diameter, roughness;
} pipe_sizes;

static pipe_sizes default_sizes(bool si, int headloss)
{
    static const double ROUGHNESS[] = {
        [CG_HAZEN_WILLIAMS] = 130, [CG_DARCY_WEISBACH] = 0.0005, [CG_CHEZY_MANNING] = 0.01};
    return (pipe_sizes){si ? 100 : 330, si ? 254 : 10, ROUGHNESS[headloss]};
}

// The sizes stay as written until cg_inp_finish_pipes. An omitted one is minus the default that EPANET would take
// from the options read so far.
void cg_inp_read_pipe(cg_inp *in)
{
    static const char *const STATUSES[] = {"OPEN", "CLOSED", "CV", NULL};
    cg_link *pipe = cg_inp_add_link(in, CG_PIPE, 3);
    if (!pipe)
        return;
    const pipe_sizes defaults = default_sizes(in->block->si, in->block->headloss);
    pipe->length_ft = -defaults.length;
    pipe->diameter_ft = -defaults.diameter;
    pipe->roughness = -defaults.roughness;
    cg_inp_number(in, 3, CG_INP_POSITIVE, "length", &pipe->length_ft);
    cg_inp_number(in, 4, CG_INP_POSITIVE, "diameter", &pipe->diameter_ft);
    cg_inp_number(in, 5, CG_INP_POSITIVE, "roughness", &pipe->roughness);
    int status = in->field_count == 7 ? cg_inp_match(in, 6, STATUSES) : CG_NONE;
    if (status == CG_NONE)
        cg_inp_number(in, 6, CG_INP_NOT_NEGATIVE, "minor-loss coefficient", &pipe->minor_loss);
    if (in->field_count > 7)
        status = cg_inp_choose(in, 7, STATUSES, "a pipe's status");
    if (status == 1)
        pipe->state = CG_CLOSED;
    else if (status == 2)
        pipe->type = CG_CHECK_VALVE;
}

static double settle(cg_inp *in, double size, double final_default, const char *what, const cg_link *pipe)
{
    if (size > 0)
        return size;
    if (in->out_of_order || -size == final_default)
        return final_default;
    in->line = in->link_lines[pipe - in->model->links];
    cg_inp_notice(in, "ignored_input",
                  "pipe '%s' has no %s and stands above [OPTIONS], so as in EPANET it gets %g, not %g", pipe->id, what,
                  -size, final_default);
    return -size;
}

void cg_inp_finish_pipes(cg_inp *in)
{
    const cg_model *model = in->model;
    const cg_units *units = &model->units;
    const pipe_sizes defaults = default_sizes(units->si, model->options.headloss);
    for (cg_link *pipe = model->links; pipe < model->links + model->link_count; pipe++) {
        if (pipe->type > CG_PIPE)
            continue;
        pipe->length_ft = settle(in, pipe->length_ft, defaults.length, "length", pipe) / units->length_per_ft;
        pipe->diameter_ft = settle(in, pipe->diameter_ft, defaults.diameter, "diameter", pipe) / units->diameter_per_ft;
        pipe->roughness =
            settle(in, pipe->roughness, defaults.roughness, "roughness", pipe) / units->roughness_per_internal;
    }
}

static void read_loss_curve(cg_inp *in, cg_link *valve)
{
    if (!cg_inp_needs(in, 6, "ID node1 node2 diameter GPV curve"))
        return;
    valve->curve = cg_inp_lookup(in, 5, CG_CURVES);
    if (valve->curve != CG_NONE && in->model->curves[valve->curve].count < 2)
        cg_inp_fault(in, "the head-loss curve '%.*s' of valve '%s' needs at least two points",
                     CG_INP_SHOW(in->fields[5]), valve->id);
}

void cg_inp_read_valve(cg_inp *in)
{
    static const char *const TYPES[] = {"PRV", "PSV", "PBV", "FCV", "TCV", "GPV", "PCV", NULL};
    cg_link *valve = cg_inp_add_link(in, CG_TCV, 5);
    if (!valve)
        return;
    double diameter = 1, setting = 0;
    cg_inp_number(in, 3, CG_INP_POSITIVE, "diameter", &diameter);
    valve->diameter_ft = diameter / in->model->units.diameter_per_ft;
    const int type = cg_inp_choose(in, 4, TYPES, "a type of valve");
    if (type == CG_NONE)
        return;
    valve->type = CG_PRV + type;
    cg_inp_number(in, 6, CG_INP_NOT_NEGATIVE, "minor-loss coefficient", &valve->minor_loss);
    if (valve->type == CG_GPV) {
        read_loss_curve(in, valve);
        return;
    }
    cg_inp_number(in, 5, CG_INP_SIGNED, "setting", &setting);
    if (valve->type == CG_PCV)
        valve->curve = cg_inp_optional(in, 7, CG_CURVES);
    valve->state = CG_ACTIVE;
    valve->setting = valve->written_setting =
        valve->curve == CG_NONE ? setting / cg_model_setting_scale(in->model, valve->type) : fmin(setting, 100);
}

void cg_inp_read_leakage(cg_inp *in)
{
    const int index = cg_inp_needs(in, 3, "pipe area expansion") ? cg_inp_lookup(in, 0, CG_LINKS) : CG_NONE;
    if (index == CG_NONE)
        return;
    cg_link *pipe = &in->model->links[index];
    if (pipe->type > CG_PIPE) {
        cg_inp_notice(in, "ignored_input", "'%s' is not a pipe, so its line in [LEAKAGE] is ignored", pipe->id);
        return;
    }
    cg_inp_number(in, 1, CG_INP_NOT_NEGATIVE, "leak area", &pipe->leak_area);
    cg_inp_number(in, 2, CG_INP_NOT_NEGATIVE, "leak expansion rate", &pipe->leak_expansion);
}
