// network.schedule.
#include "methods/search/schedule.h"

#include "methods/table.h"

#include <limits.h>

enum { DAY_S = 86400 };

// The highest speed that the file gives it.
static double own_speed(const cg_model *model, const cg_link *link)
{
    const int pattern = model->pumps[link->pump].speed_pattern;
    double speed = pattern == CG_NONE ? link->setting : 0;
    for (int i = 0; pattern != CG_NONE && i < model->patterns[pattern].count; i++)
        speed = fmax(speed, model->factors[model->patterns[pattern].first + i]);
    return speed > 0 ? speed : 1;
}

static cg_status read_speeds(cg_schedule_job *j, cg_scheduled_pump *pumps, cg_error *err)
{
    const cg_params *params = &j->call->params;
    const cg_model *model = j->options.model;
    double least = 0, most = 0;
    CG_TRY(cg_params_number(params, "min_speed", &least, err));
    CG_TRY(cg_params_number(params, "max_speed", &most, err));
    if (!cg_params_get(params, "variable_speed")) {
        const char *idle = cg_params_get(params, "min_speed") ? "min_speed" : "max_speed";
        return cg_params_get(params, idle)
                   ? cg_params_fail(params, idle, err, "applies only to pumps of variable speed")
                   : CG_OK;
    }
    if (least > most)
        return cg_params_fail(params, "min_speed", err, "must not be above the most, %g", most);
    cg_elements links;
    CG_TRY(cg_network_elements_param(params, "variable_speed", model, CG_LINKS, &links, err));
    for (int i = 0; i < links.count; i++) {
        cg_scheduled_pump *pump = pumps;
        while (pump < pumps + j->options.pump_count && pump->link != links.index[i])
            pump++;
        if (pump < pumps + j->options.pump_count)
            *pump = (cg_scheduled_pump){pump->link, least, most};
        else if (cJSON_IsArray(cg_params_get(params, "variable_speed")))
            return cg_params_fail(params, "variable_speed", err, "names '%.100s', which is not a pump to schedule",
                                  model->links[links.index[i]].id);
    }
    return CG_OK;
}

static cg_status read_pumps(cg_schedule_job *j, cg_error *err)
{
    const cg_params *params = &j->call->params;
    const cg_model *model = j->options.model;
    if (model->pump_count == 0)
        return cg_fail(err, CG_ERR_INPUT, "the network has no pumps to schedule");
    cg_elements links;
    CG_TRY(cg_network_elements_param(params, "pumps", model, CG_LINKS, &links, err));
    cg_scheduled_pump *pumps = cg_call_alloc(j->call, (size_t)links.count, sizeof *pumps, err);
    if (!pumps)
        return err->status;
    for (int i = 0; i < links.count; i++) {
        const cg_link *link = &model->links[links.index[i]];
        if (link->type == CG_PUMP)
            pumps[j->options.pump_count++] =
                (cg_scheduled_pump){links.index[i], own_speed(model, link), own_speed(model, link)};
        else if (cJSON_IsArray(cg_params_get(params, "pumps")))
            return cg_params_fail(params, "pumps", err, "names '%.100s', which is not a pump", link->id);
    }
    j->options.pumps = pumps;
    if (j->options.pump_count == 0)
        return cg_params_fail(params, "pumps", err, "must name at least one pump");
    return read_speeds(j, pumps, err);
}

static cg_status read_times(cg_schedule_job *j, cg_error *err)
{
    const cg_params *params = &j->call->params;
    cg_schedule_options *options = &j->options;
    int *duration_s = &options->request.duration_s;
    *duration_s = options->model->times.duration_s > 0 ? options->model->times.duration_s : DAY_S;
    options->most_starts = INT_MAX;
    CG_TRY(cg_params_whole(params, "duration", duration_s, err));
    CG_TRY(cg_params_whole(params, "step", &options->step_s, err));
    CG_TRY(cg_params_whole(params, "max_starts", &options->most_starts, err));
    const double slot_count = ceil((double)*duration_s / options->step_s);
    if (slot_count > CG_MAX_SLOTS || slot_count * options->pump_count > 32.0 * CG_MAX_SLOTS)
        return cg_params_fail(params, "step", err, "cuts the duration into %.0f steps, which are too many", slot_count);
    return CG_OK;
}

static cg_status run(cg_schedule_job *j, cg_error *err)
{
    cg_schedule_options *options = &j->options;
    CG_TRY(cg_search_param(j->call, &j->study, &options->request, &j->search, err));
    CG_TRY(cg_edited_model_init(&j->edited, cg_network_model(options->request.network), &options->request.scenario, 0,
                                0, &j->call->task, err));
    options->model = &j->edited.model;
    CG_TRY(read_pumps(j, err));
    CG_TRY(read_times(j, err));
    CG_TRY(cg_limits_param(j->call, options->model, &options->limits, &j->min_pressure, err));
    CG_TRY(cg_schedule_run(&j->search, options, &j->found, err));
    return cg_schedule_write(j, err);
}

cg_status cg_method_network_schedule(cg_call *call, cg_error *err)
{
    cg_schedule_job j = {.call = call};
    const cg_status status = run(&j, err);
    cg_study_release(&j.study);
    cg_edited_model_release(&j.edited);
    return status;
}
