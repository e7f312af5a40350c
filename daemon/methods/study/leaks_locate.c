// network.leaks with readings.
#include "methods/study/leaks.h"

#include <math.h>
#include <stdio.h>

// The best of many candidates reaches about three standard errors by chance.
static const double least_significance = 4, worst_misfit = 3;
static const double worst_error_scale = 1.9; // about twice the errors that the spreads state

static cg_status read_request(cg_leaks_call *leaks, cg_locate_request *out, cg_error *err)
{
    const double usual_bias_ft = 0.01 / 0.3048;
    const cg_params *params = &leaks->call->params;
    const cg_units *units = &leaks->model->units;
    *out = (cg_locate_request){.candidate_count = leaks->junctions.count, .candidates = leaks->junctions.index};
    double noise = NAN, flow_noise = NAN, bias = usual_bias_ft * units->pressure_per_ft;
    CG_TRY(cg_uncertainty_param(params, &out->uncertainty, err));
    CG_TRY(cg_params_number(params, "noise", &noise, err));
    CG_TRY(cg_params_number(params, "flow_noise", &flow_noise, err));
    CG_TRY(cg_params_number(params, "bias", &bias, err));
    out->noise_ft = noise / units->pressure_per_ft;
    out->noise_cfs = flow_noise / units->flow_per_cfs;
    out->bias_ft = bias / units->pressure_per_ft;
    return cg_readings_param(params, &leaks->sensors, &leaks->base, &out->readings, err);
}

// How many of the likeliest junctions it takes to hold that share of the probability.
static int count_credible(const cg_location *found, int count)
{
    double low = 0, high = 1;
    int credible = count;
    for (int step = 0; step < 60; step++) {
        const double cut = (low + high) / 2;
        double share = 0;
        int above = 0;
        for (const cg_suspect *s = found->suspects; s < found->suspects + count; s++) {
            share += s->probability >= cut ? s->probability : 0;
            above += s->probability >= cut;
        }
        credible = share >= CG_CREDIBLE_SHARE ? above : credible;
        *(share >= CG_CREDIBLE_SHARE ? &low : &high) = cut;
    }
    return credible;
}

static void warn(cg_call *call, const char *code, const char *message)
{
    cg_call_warn(call, &(cg_call_warning){.code = code, .message = message});
}

static bool is_far_off(const cg_location *found)
{
    return found->error_scale > worst_error_scale || found->suspects[found->best].misfit > worst_misfit;
}

// A model that is worse than stated is also wrong in ways that no spread covers, so more is asked of a leak.
static bool is_clear(const cg_location *found)
{
    return found->significance >= (is_far_off(found) ? 2 : found->error_scale) * least_significance;
}

static bool fits_poorly(const cg_location *found)
{
    return is_far_off(found) || (found->error_scale > 1 && !is_clear(found));
}

static void warn_of_fit(cg_call *call, const cg_location *found)
{
    if (fits_poorly(found)) {
        char message[400], cause[120] = "no single leak explains the readings";
        if (found->error_scale > 1)
            snprintf(cause, sizeof cause, "its errors are about %.2g times what the spreads allow", found->error_scale);
        snprintf(message, sizeof message,
                 "the model does not fit well enough to %s: %s; check the readings' units, times and signs, the state "
                 "of the valves, and the model's calibration",
                 is_clear(found) ? "trust the leak's place and size" : "tell whether there is a leak", cause);
        warn(call, "poor_fit", message);
    }
    if (!is_clear(found))
        warn(call, "no_clear_leak",
             "no leak stands out from the errors of the model and the sensors, so the ranking is only a hint");
}

static void summarise(const cg_leaks_call *leaks, const cg_location *found, cg_study_report *report)
{
    const cg_units *units = &leaks->model->units;
    const cg_suspect *best = &found->suspects[found->best];
    const int credible = count_credible(found, report->row_count);
    if (is_clear(found)) {
        cg_study_say(report, "Likeliest", "%.4g ± %.2g %s at %s; %d junction%s %g%% of the probability",
                     best->flow_cfs * units->flow_per_cfs, best->flow_error_cfs * units->flow_per_cfs, units->flow_name,
                     leaks->model->nodes[best->node].id, credible, credible == 1 ? " holds" : "s hold",
                     100 * CG_CREDIBLE_SHARE);
        cg_study_say(report, "Size", "%.3g to %.3g %s with that probability, wherever it is",
                     found->low_cfs * units->flow_per_cfs, found->high_cfs * units->flow_per_cfs, units->flow_name);
    }
    cg_study_say(report, "Misfit",
                 "%.3g without a leak and %.3g with the best, which stands out by %.3g standard errors%s",
                 found->plain_misfit, best->misfit, found->significance,
                 fits_poorly(found) && !is_clear(found) ? ": too few, for so poor a fit" : "");
}

static cg_status write_result(cg_leaks_call *leaks, const cg_locate_request *request, const cg_location *found,
                              cg_error *err)
{
    const cg_units *units = &leaks->model->units;
    const cg_suspect *rows = found->suspects;
    const cg_study_column columns[] = {
        {"node", CG_COLUMN_NODE, &rows->node, sizeof *rows, NULL, 1, NULL},
        {"leak_flow", CG_COLUMN_NUMBER, &rows->flow_cfs, sizeof *rows, units->flow_name, units->flow_per_cfs, NULL},
        {"explained", CG_COLUMN_NUMBER, &rows->explained, sizeof *rows, NULL, 1, NULL},
        {"probability", CG_COLUMN_NUMBER, &rows->probability, sizeof *rows, NULL, 1, NULL},
        {"misfit", CG_COLUMN_NUMBER, &rows->misfit, sizeof *rows, NULL, 1, NULL},
        {"flow_error", CG_COLUMN_NUMBER, &rows->flow_error_cfs, sizeof *rows, units->flow_name, units->flow_per_cfs,
         NULL},
        {0},
    };
    const cg_study_condition conditions[] = {
        {"accuracy", fmin(leaks->base.accuracy, leaks->model->options.accuracy), NULL},
        {"demand_spread", request->uncertainty.demand_spread, NULL},
        {"system_spread", request->uncertainty.system_spread, NULL},
        {"roughness_spread", request->uncertainty.roughness_spread, NULL},
        {"noise", request->noise_ft * units->pressure_per_ft, units->pressure_name},
        {"flow_noise", request->noise_cfs * units->flow_per_cfs, units->flow_name},
        {"bias", request->bias_ft * units->pressure_per_ft, units->pressure_name},
        {0},
    };
    cg_study_report report = {.study = "leaks",
                              .row_count = request->candidate_count,
                              .columns = columns,
                              .conditions = conditions,
                              .rank_column = 2,
                              .worst_is_high = true,
                              .has_own_marks = true,
                              .sorts = true,
                              .failed_count = found->failed_count};
    CG_TRY(cg_study_standings(&leaks->study, &report, err));
    for (int i = 0; i < report.row_count; i++)
        report.standings[i] = isnan(rows[i].misfit) ? CG_ROW_MISSING : CG_ROW_SOUND;
    cg_study_say(&report, "Readings", "sensors %d, times %d, windows %d", request->readings.sensor_count,
                 request->readings.time_count, found->window_count);
    if (found->best != CG_NONE)
        summarise(leaks, found, &report);
    CG_TRY(cg_study_write(leaks->call, &leaks->study, &report, err));
    if (found->best != CG_NONE)
        warn_of_fit(leaks->call, found);
    cg_write_object(leaks->call->result, "fit");
    cg_write_double(leaks->call->result, "error_scale", found->error_scale);
    cg_write_double(leaks->call->result, "misfit_without_leak", found->plain_misfit);
    cg_write_double(leaks->call->result, "significance", found->significance);
    cg_write_double(leaks->call->result, "leak_flow_low", found->low_cfs * units->flow_per_cfs);
    cg_write_double(leaks->call->result, "leak_flow_high", found->high_cfs * units->flow_per_cfs);
    cg_leaks_report_faults(leaks, &request->readings, found->faults);
    cg_write_end(leaks->call->result);
    return CG_OK;
}

cg_status cg_leaks_locate(cg_leaks_call *leaks, cg_error *err)
{
    cg_locate_request request;
    cg_location found;
    CG_TRY(read_request(leaks, &request, err));
    CG_TRY(cg_study_start(&leaks->base, &leaks->study, err));
    request.first_guess_cfs = isnan(leaks->size_cfs) ? cg_leak_usual_cfs(&leaks->study) : leaks->size_cfs;
    CG_TRY(cg_locate_run(&leaks->study, &request, &found, err));
    return write_result(leaks, &request, &found, err);
}
