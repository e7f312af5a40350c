#include "water/simulation/derivatives.h"

#include "water/scenario/properties.h"
#include "water/simulation/workload.h"

#define NET(name) (net->name)
#define JOB(name) (job->name)

const char *const cg_variable_names[CG_VARIABLE_COUNT] = {
    [CG_BY_ROUGHNESS] = "roughness", [CG_BY_DIAMETER] = "diameter", [CG_BY_DEMAND] = "demand",
    [CG_BY_EMITTER] = "emitter",     [CG_BY_SETTING] = "setting",   [CG_BY_SPEED] = "speed"};
const char *const cg_validity_names[CG_INVALID + 1] = {
    [CG_SMOOTH] = "smooth", [CG_SWITCHING] = "switching", [CG_INVALID] = "invalid"};

static const double most_tape_bytes = 24 << 20; // of one lane
static const double most_values = 1 << 26;      // of a scenario's derivatives, and of those that its lane carries

bool cg_has_derivative(int field)
{
    static const bool has[CG_FIELD_COUNT] = {
        [CG_FIELD_HEAD] = true,      [CG_FIELD_PRESSURE] = true,     [CG_FIELD_DEMAND] = true,
        [CG_FIELD_LEVEL] = true,     [CG_FIELD_PERCENT_FULL] = true, [CG_FIELD_DEFICIT] = true,
        [CG_FIELD_LEAK_FLOW] = true, [CG_FIELD_EMITTER_FLOW] = true, [CG_FIELD_FLOW] = true,
        [CG_FIELD_VELOCITY] = true,  [CG_FIELD_HEADLOSS] = true};
    return has[field];
}

cg_name_space cg_variable_space(cg_variable variable)
{
    return variable == CG_BY_DEMAND || variable == CG_BY_EMITTER ? CG_NODES : CG_LINKS;
}

static bool wants(unsigned variables, cg_variable variable)
{
    return (variables >> variable & 1) != 0;
}

static int element_count(const cg_model *model, cg_variable variable)
{
    return cg_variable_space(variable) == CG_NODES ? model->node_count : model->link_count;
}

int cg_variable_at(const cg_model *model, unsigned variables, cg_variable variable)
{
    int at = 0;
    for (cg_variable before = 0; before < variable; before++)
        at += wants(variables, before) ? element_count(model, before) : 0;
    return at;
}

// Frames hold neither a pipe's dimensions nor a demand's pattern, so those must be the same all through a run.
static cg_status check_edits(const cg_edit *edits, int first, int end, const cg_workload *job, cg_error *err)
{
#define IS_KIND(X, number, code, name) || edits[e].kind == (number)
    for (int e = first; e < end; e++) {
        const bool is_timed = edits[e].time_s > job->start_s || edits[e].time_column != CG_NONE;
        if (is_timed && (false CG_LINK_VALUES(IS_KIND, _) ||
                         (edits[e].kind == CG_EDIT_DEMAND_PATTERN && job->demand_at != CG_NONE)))
            return cg_fail(err, CG_ERR_INPUT,
                           "there are no derivatives of a run in which a link's size or roughness, or a demand's "
                           "pattern, changes on the way: give such changes no start or end");
    }
    return CG_OK;
}

static int add_section(cg_workload *job, bool is_wanted, int count)
{
    const int at = job->slope_count;
    job->slope_count += is_wanted ? (int)cg_padded(count + 1) : 0;
    return is_wanted ? at : CG_NONE;
}

// The instants of the clock, and one or two a day for each control, rule and tank. A few too few cost little.
static int count_frames(const cg_net *net, const cg_batch_options *batch, const cg_workload *job)
{
    if (job->duration_s == 0 || job->wants_jacobian)
        return job->duration_s == 0 ? 1 : 2;
    double frames = 2.0 + (double)job->duration_s / net->hydraulic_step_s;
    for (int o = 0; o < batch->observation_count; o++) {
        const int time_s = batch->observations[o].time_s;
        frames += time_s % net->hydraulic_step_s != 0 && (o == 0 || time_s != batch->observations[o - 1].time_s);
    }
    frames += (net->control_count + net->rule_count + net->tank_count) * (0.5 + 1.5 * job->duration_s / 86400);
    return (int)fmax(fmin(frames, most_tape_bytes / sizeof(double) / job->frame_size), 4.0);
}

cg_status cg_count_derivatives(const cg_network *network, const cg_workload_request *request, cg_workload *job,
                               cg_error *err)
{
    const cg_net *net = &network->net;
    const cg_batch_options *batch = request->batch;
    const unsigned variables = batch ? batch->derivatives.variables : 0;
    if (variables == 0)
        return CG_OK;
    if (job->is_split)
        return cg_fail(err, CG_ERR_UNAVAILABLE, "a network this large has derivatives on the cpu backend only");
    job->roughness_at = add_section(job, wants(variables, CG_BY_ROUGHNESS), net->pipe_slots);
    job->diameter_at = add_section(job, wants(variables, CG_BY_DIAMETER), net->link_count);
    job->demand_at = add_section(job, wants(variables, CG_BY_DEMAND), net->junction_count);
    job->emitter_at = add_section(job, wants(variables, CG_BY_EMITTER), net->junction_count);
    job->speed_or_setting_at =
        add_section(job, wants(variables, CG_BY_SETTING) || wants(variables, CG_BY_SPEED), net->device_count);
    job->solves_again = true;
    job->tape_in_state = !request->is_on_gpu;
    job->wants_jacobian = batch->derivatives.is_jacobian;
    job->frame_size = CG_FRAME_SIZE;
    job->frame_count = count_frames(net, batch, job);
    job->derivative_count = cg_variable_at(network->model, variables, CG_VARIABLE_COUNT);
    const double rows = (double)batch->time_count * batch->pick_count + 2.0 * net->tank_count;
    if (job->wants_jacobian && rows * (job->derivative_count + 8 * CG_PADDING) > most_values)
        return cg_fail(err, CG_ERR_LIMIT, "the Jacobian is too large: ask for fewer sensors, times or properties");
    const cg_scenarios *scenarios = request->scenarios;
    if (!scenarios || job->duration_s == 0)
        return CG_OK;
    CG_TRY(check_edits(scenarios->shared, 0, scenarios->shared_count, job, err));
    const int *first = scenarios->listed_first;
    return first ? check_edits(scenarios->listed, first[0], first[scenarios->count], job, err) : CG_OK;
}

static int slope_of(const cg_network *network, const cg_workload *job, cg_variable variable, int element)
{
    const cg_model *model = network->model;
    if (cg_variable_space(variable) == CG_NODES) {
        const int at = variable == CG_BY_DEMAND ? job->demand_at : job->emitter_at;
        return element < model->junction_count ? at + network->node_at[element] : CG_NONE;
    }
    const int k = network->link_at[element], type = model->links[element].type;
    if (variable == CG_BY_ROUGHNESS)
        return type <= CG_PIPE ? job->roughness_at + k : CG_NONE;
    if (variable == CG_BY_DIAMETER)
        return type != CG_PUMP ? job->diameter_at + k : CG_NONE;
    const bool has = variable == CG_BY_SPEED ? type == CG_PUMP : type > CG_PIPE;
    return has ? job->speed_or_setting_at + k - network->net.pipe_slots : CG_NONE;
}

// The file's units per internal unit.
static double unit_of(const cg_model *model, cg_variable variable, int element)
{
    switch (variable) {
    case CG_BY_ROUGHNESS:
        return cg_quantity_scale(&model->units, CG_QUANTITY_ROUGHNESS);
    case CG_BY_DIAMETER:
        return cg_quantity_scale(&model->units, CG_QUANTITY_DIAMETER);
    case CG_BY_DEMAND:
        return cg_quantity_scale(&model->units, CG_QUANTITY_FLOW);
    case CG_BY_SETTING:
        return model->links[element].type > CG_PUMP ? cg_model_setting_scale(model, model->links[element].type) : 1.0;
    default:
        return 1.0;
    }
}

void cg_fill_derivatives(const cg_network *network, unsigned variables, cg_workload *job)
{
    int i = 0;
    for (cg_variable variable = 0; variable < CG_VARIABLE_COUNT; variable++) {
        for (int e = 0; wants(variables, variable) && e < element_count(network->model, variable); e++, i++) {
            job->derivative_slope[i] = slope_of(network, job, variable, e);
            job->derivative_scale[i] = 1.0 / unit_of(network->model, variable, e);
        }
    }
}
