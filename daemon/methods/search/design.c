// network.design.
#include "methods/search/design.h"

#include "methods/table.h"

#include <stdlib.h>
#include <string.h>

static int compare_sizes(const void *left, const void *right)
{
    const cg_listed_size *a = left, *b = right;
    return (a->diameter > b->diameter) - (a->diameter < b->diameter);
}

static cg_status check_size(const cg_params *params, const cg_listed_size *size, bool is_first, cg_error *err)
{
    if (!(size->diameter == 0 || (size->diameter >= 1e-3 && size->diameter <= 1e6)))
        return cg_params_fail(params, "diameter", err, "must be 0, or from 0.001 to 1e6, not %g", size->diameter);
    if (!(size->cost >= 0))
        return cg_params_fail(params, "cost", err, "must be 0 or more for the diameter %g", size->diameter);
    if (size->roughness <= 0 && size->diameter > 0)
        return cg_params_fail(params, "roughness", err, "must be above 0 for the diameter %g", size->diameter);
    if (!is_first && size[-1].diameter == size->diameter)
        return cg_params_fail(params, "diameter", err, "has %g twice", size->diameter);
    return CG_OK;
}

static cg_status read_sizes(cg_design_job *j, cg_error *err)
{
    const cg_units *units = &j->options.model->units;
    cg_params params;
    cg_doubles diameters;
    const double *costs = NULL, *roughness = NULL;
    CG_TRY(cg_params_object(&j->call->params, "sizes", &params, err));
    CG_TRY(cg_params_doubles(&params, "diameter", &diameters, err));
    if (diameters.count == 0 || diameters.count > CG_MAX_SIZES)
        return cg_params_fail(&params, "diameter", err, "must have from 1 to %d sizes", CG_MAX_SIZES);
    CG_TRY(cg_column_param(&params, "cost", diameters.count, &costs, err));
    CG_TRY(cg_column_param(&params, "roughness", diameters.count, &roughness, err));
    cg_pipe_size *sizes = cg_call_alloc(j->call, diameters.count, sizeof *sizes, err);
    if (!sizes)
        return err->status;
    for (size_t i = 0; i < diameters.count; i++) {
        j->sizes[i] = (cg_listed_size){diameters.values[i], costs[i], roughness ? roughness[i] : NAN};
        CG_TRY(check_size(&params, &j->sizes[i], true, err));
    }
    qsort(j->sizes, diameters.count, sizeof *j->sizes, compare_sizes);
    for (size_t i = 0; i < diameters.count; i++) {
        const cg_listed_size *size = &j->sizes[i];
        CG_TRY(check_size(&params, size, i == 0, err));
        sizes[i] = (cg_pipe_size){size->diameter / units->diameter_per_ft, size->cost * units->length_per_ft,
                                  size->roughness / units->roughness_per_internal};
    }
    j->options.sizes = sizes;
    j->options.size_count = (int)diameters.count;
    return sizes[diameters.count - 1].diameter_ft > 0 ? CG_OK
                                                      : cg_params_fail(&params, "diameter", err, "has no size above 0");
}

static cg_status read_pipes(cg_design_job *j, cg_error *err)
{
    const cg_params *params = &j->call->params;
    const cg_model *model = j->options.model;
    cg_elements links;
    CG_TRY(cg_network_elements_param(params, "pipes", model, CG_LINKS, &links, err));
    int *pipes = cg_call_alloc(j->call, (size_t)links.count, sizeof *pipes, err);
    bool *is_listed = cg_call_alloc(j->call, (size_t)model->link_count, sizeof *is_listed, err);
    if (!pipes || !is_listed)
        return err->status;
    memset(is_listed, 0, (size_t)model->link_count * sizeof *is_listed);
    for (int i = 0; i < links.count; i++) {
        const cg_link *link = &model->links[links.index[i]];
        if (is_listed[links.index[i]])
            continue;
        is_listed[links.index[i]] = true;
        if (link->type <= CG_PIPE)
            pipes[j->options.pipe_count++] = links.index[i];
        else if (cJSON_IsArray(cg_params_get(params, "pipes")))
            return cg_params_fail(params, "pipes", err, "names '%.100s', which is a pump or a valve", link->id);
    }
    j->options.pipes = pipes;
    return j->options.pipe_count > 0 ? CG_OK : cg_params_fail(params, "pipes", err, "must name at least one pipe");
}

static cg_status read_fires(cg_design_job *j, cg_error *err)
{
    const cg_params *params = &j->call->params;
    j->required = j->fire_pressure = NAN;
    if (!cg_params_get(params, "required")) {
        const char *idle = cg_params_get(params, "at") ? "at" : "fire_pressure";
        return cg_params_get(params, idle) ? cg_params_fail(params, idle, err, "applies only to required fire flows")
                                           : CG_OK;
    }
    CG_TRY(cg_study_time_param(params, &j->options.request.at_s, err));
    CG_TRY(cg_study_required_param(j->call, j->options.model, &j->required, &j->options.fire_cfs, err));
    CG_TRY(cg_study_pressure_limit_param(j->call, j->options.model, &j->fire_pressure, err));
    CG_TRY(cg_params_number(params, "fire_pressure", &j->fire_pressure, err));
    j->options.fire_pressure_ft = j->fire_pressure / j->options.model->units.pressure_per_ft;
    return CG_OK;
}

static cg_status read_loadings(cg_design_job *j, cg_error *err)
{
    const cg_params *params = &j->call->params;
    cg_design_options *options = &j->options;
    const cg_model *model = cg_network_model(options->request.network);
    options->request.duration_s = model->times.duration_s;
    CG_TRY(cg_params_whole(params, "duration", &options->request.duration_s, err));
    CG_TRY(cg_edited_model_init(&j->edited, model, &options->request.scenario, 0, 0, &j->call->task, err));
    options->model = &j->edited.model;
    if (!cg_params_get(params, "scenarios") && !cg_params_get(params, "table"))
        return CG_OK;
    options->cases = &j->cases.scenarios;
    return cg_scenario_set_param(params, model, false, &j->cases, err);
}

static cg_status run(cg_design_job *j, cg_error *err)
{
    const cg_params *params = &j->call->params;
    cg_design_options *options = &j->options;
    CG_TRY(cg_search_param(j->call, &j->study, &options->request, &j->search, err));
    CG_TRY(read_loadings(j, err));
    CG_TRY(read_sizes(j, err));
    CG_TRY(read_pipes(j, err));
    CG_TRY(read_fires(j, err));
    CG_TRY(cg_limits_param(j->call, options->model, &options->limits, &j->min_pressure, err));
    CG_TRY(cg_params_bool(params, "keep_existing", &options->keeps_existing, err));
    CG_TRY(cg_params_bool(params, "front", &options->wants_front, err));
    j->max_velocity = NAN;
    CG_TRY(cg_params_number(params, "max_velocity", &j->max_velocity, err));
    options->max_velocity_ft_per_s =
        isnan(j->max_velocity) ? INFINITY : j->max_velocity / options->model->units.length_per_ft;
    CG_TRY(cg_design_run(&j->search, options, &j->found, err));
    return cg_design_write(j, err);
}

cg_status cg_method_network_design(cg_call *call, cg_error *err)
{
    cg_design_job j = {.call = call};
    const cg_status status = run(&j, err);
    cg_study_release(&j.study);
    cg_edited_model_release(&j.edited);
    return status;
}
