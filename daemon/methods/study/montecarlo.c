// network.montecarlo
#include "methods/study/kept_samples.h"
#include "methods/study/uncertainty.h"
#include "methods/table.h"

#include <math.h>
#include <stdio.h>

enum { OTHER_COLUMNS = 11 };
enum { KEEP_NONE, KEEP_PRESSURES, KEEP_ALL };
typedef char percentile_name[24];

static void name_percentile(double percentile, percentile_name name)
{
    snprintf(name, sizeof(percentile_name), "p%g", percentile);
}

static cg_status read_percentiles(const cg_params *params, cg_montecarlo_request *request, cg_error *err)
{
    const double least_step = 0.001; // so that no two have one name
    cg_doubles list = {.values = (const double[]){5, 50, 95}, .count = 3};
    if (cg_params_get(params, "percentiles"))
        CG_TRY(cg_params_doubles(params, "percentiles", &list, err));
    if (list.count == 0 || list.count > CG_MAX_PERCENTILES)
        return cg_params_fail(params, "percentiles", err, "must hold from 1 to %d numbers", CG_MAX_PERCENTILES);
    for (size_t i = 0; i < list.count; i++) {
        if (!(list.values[i] >= (i == 0 ? 0 : list.values[i - 1] + least_step) && list.values[i] <= 100))
            return cg_params_fail(params, "percentiles", err, "must be rising numbers from 0 to 100");
        request->percentiles[request->percentile_count++] = list.values[i];
    }
    return CG_OK;
}

static cg_status read_request(cg_call *call, const cg_model *model, cg_montecarlo_request *out, double *limit,
                              cg_error *err)
{
    const cg_params *params = &call->params;
    *out = (cg_montecarlo_request){0};
    cg_elements nodes;
    CG_TRY(cg_uncertainty_param(params, &out->uncertainty, err));
    CG_TRY(cg_params_whole(params, "samples", &out->sample_count, err));
    CG_TRY(cg_params_whole(params, "first_sample", &out->uncertainty.first_sample, err));
    CG_TRY(cg_study_pressure_limit_param(call, model, limit, err));
    CG_TRY(cg_distinct_junctions_param(params, model, &nodes, err));
    out->limit_ft = *limit / model->units.pressure_per_ft;
    out->nodes = nodes.index;
    out->node_count = nodes.count;
    return read_percentiles(params, out, err);
}

static void list_columns(const cg_units *units, const cg_montecarlo_request *request, const cg_montecarlo_row *rows,
                         percentile_name *names, cg_study_column *column)
{
#define NUMBER(name, field, unit, scale) \
    (cg_study_column){name, CG_COLUMN_NUMBER, &rows->field, sizeof *rows, unit, scale, NULL}
#define PRESSURE(name, field) NUMBER(name, field, units->pressure_name, units->pressure_per_ft)
    *column++ = (cg_study_column){"node", CG_COLUMN_NODE, &rows->node, sizeof *rows, NULL, 1, NULL};
    *column++ = PRESSURE("mean", moments.mean);
    *column++ = PRESSURE("std", moments.deviation);
    for (int p = 0; p < request->percentile_count; p++) {
        name_percentile(request->percentiles[p], names[p]);
        *column++ = PRESSURE(names[p], percentiles_ft[p]);
    }
    *column++ = NUMBER("chance_low", chance_low, NULL, 1);
    *column++ = NUMBER("chance_cut_off", chance_cut_off, NULL, 1);
    *column++ = PRESSURE("min", moments.least);
    *column++ = PRESSURE("max", moments.most);
    *column++ = PRESSURE("base_pressure", base_ft);
    *column++ = NUMBER("demand", demand_cfs, units->flow_name, units->flow_per_cfs);
    *column = (cg_study_column){0};
}

static void summarise(const cg_model *model, const cg_montecarlo *found, double limit, cg_study_report *report)
{
    const int *verdicts = found->census.verdict_counts;
    const int converged = verdicts[CG_VERDICT_SOLVED] + verdicts[CG_VERDICT_CUT_OFF];
    const cg_montecarlo_row *widest = NULL;
    int at_risk = 0;
    for (const cg_montecarlo_row *row = found->rows; row < found->rows + report->row_count; row++) {
        at_risk += row->demand_cfs > 0 && row->chance_low > 0;
        const bool is_sound = row->percentiles_ft[0] * model->units.pressure_per_ft >= limit;
        report->standings[row - found->rows] = converged == 0 ? CG_ROW_MISSING : is_sound ? CG_ROW_SOUND : CG_ROW_FAILS;
        if (row->moments.deviation > (widest ? widest->moments.deviation : 0))
            widest = row;
    }
    const char *unit = model->units.pressure_name;
    cg_study_say(report, "Samples", "%d converged, of which %d cut off some demand; %d did not and are left out",
                 converged, verdicts[CG_VERDICT_CUT_OFF], verdicts[CG_VERDICT_NOT_CONVERGED]);
    if (converged > 0)
        cg_study_say(report, "Low", "in %.3g%% of them some junction with demand is under %g %s; %d ever %s",
                     100.0 * found->census.failing_count / converged, limit, unit, at_risk,
                     at_risk == 1 ? "is" : "are");
    if (widest)
        cg_study_say(report, "Widest", "a standard deviation of %.3g %s at %s",
                     widest->moments.deviation * model->units.pressure_per_ft, unit, model->nodes[widest->node].id);
}

static cg_status write_result(cg_call *call, cg_study *study, const cg_montecarlo_request *request,
                              const cg_montecarlo *found, double limit, cg_error *err)
{
    const cg_uncertainty *uncertainty = &request->uncertainty;
    const int *verdicts = found->census.verdict_counts;
    percentile_name names[CG_MAX_PERCENTILES];
    cg_study_column columns[OTHER_COLUMNS + CG_MAX_PERCENTILES];
    list_columns(&study->model->units, request, found->rows, names, columns);
    const cg_study_condition conditions[] = {
        {"pressure_limit", limit, study->model->units.pressure_name},
        {"samples", request->sample_count, NULL},
        {"seed", uncertainty->seed, NULL},
        {"first_sample", uncertainty->first_sample > 0 ? (double)uncertainty->first_sample : NAN, NULL},
        {"demand_spread", uncertainty->demand_spread, NULL},
        {"system_spread", uncertainty->system_spread, NULL},
        {"roughness_spread", uncertainty->roughness_spread, NULL},
        {0},
    };
    cg_study_report report = {.study = "montecarlo",
                              .row_count = request->node_count,
                              .columns = columns,
                              .conditions = conditions,
                              .rank_column = 3, // the lowest percentile
                              .rank_limit = &limit,
                              .failed_count = verdicts[CG_VERDICT_NOT_CONVERGED]};
    CG_TRY(cg_study_standings(study, &report, err));
    summarise(study->model, found, limit, &report);
    cg_uncertainty_say(&report, uncertainty);
    cg_write_int(call->result, "low_samples", found->census.failing_count);
    cg_write_object(call->result, "verdicts");
    cg_write_int(call->result, "solved", verdicts[CG_VERDICT_SOLVED]);
    cg_write_int(call->result, "cut_off", verdicts[CG_VERDICT_CUT_OFF]);
    cg_write_int(call->result, "not_converged", verdicts[CG_VERDICT_NOT_CONVERGED]);
    cg_write_end(call->result);
    return cg_study_write(call, study, &report, err);
}

static cg_status run(cg_call *call, cg_study *study, cg_error *err)
{
    cg_study_request base;
    CG_TRY(cg_study_param(call, &base, err));
    CG_TRY(cg_accuracy_param(&call->params, &base.accuracy, err));
    const cg_model *model = cg_network_model(base.network);
    cg_montecarlo_request request;
    double limit = 0;
    int keep = KEEP_NONE;
    CG_TRY(read_request(call, model, &request, &limit, err));
    CG_TRY(cg_params_one_of(&call->params, "keep", &keep, err));
    cg_kept_samples kept = {.call = call, .model = model, .request = &request, .has_factors = keep == KEEP_ALL};
    if (keep != KEEP_NONE) {
        CG_TRY(cg_kept_samples_start(&kept, err));
        request.keep = cg_kept_samples_add;
        request.context = &kept;
    }
    cg_montecarlo found;
    CG_TRY(cg_study_start(&base, study, err));
    CG_TRY(cg_montecarlo_run(study, &request, &found, err));
    CG_TRY(write_result(call, study, &request, &found, limit, err));
    if (keep != KEEP_NONE)
        cg_kept_samples_finish(&kept);
    return CG_OK;
}

cg_status cg_method_network_montecarlo(cg_call *call, cg_error *err)
{
    cg_study study = {0};
    const cg_status status = run(call, &study, err);
    cg_study_release(&study);
    return status;
}
