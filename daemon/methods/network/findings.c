#include "methods/network/findings.h"
#include "methods/network/describe.h"
#include "proto/clock_time.h"

#include <stdio.h>

static void write_extreme(cg_writer *writer, const char *key, const cg_model *model, cg_name_space space,
                          cg_extreme extreme)
{
    if (extreme.element == CG_NONE) {
        cg_write_null(writer, key);
        return;
    }
    cg_write_object(writer, key);
    cg_write_double(writer, "value", extreme.value);
    cg_write_string(writer, space == CG_NODES ? "node" : "link", cg_element_id(model, space, extreme.element));
    cg_write_int(writer, "time", extreme.time_s);
    cg_write_end(writer);
}

static void write_summary(cg_writer *writer, const cg_observed_run *simulation)
{
    const cg_model *model = simulation->model;
    const cg_findings findings = cg_verdict_findings(simulation->verdict);
    cg_write_object(writer, "summary");
    cg_write_int(writer, "duration", simulation->options.run.duration_s);
    cg_write_int(writer, "report_start", simulation->options.run.report_start_s);
    cg_write_int(writer, "end_time", simulation->time_s);
    cg_write_int(writer, "steps", simulation->instant_count);
    cg_write_int(writer, "trials", simulation->trial_count);
    write_extreme(writer, "lowest_pressure", model, CG_NODES, findings.lowest_pressure);
    write_extreme(writer, "highest_pressure", model, CG_NODES, findings.highest_pressure);
    cg_write_int(writer, "epanet_warning", cg_warnings_epanet_code(simulation->warnings));
    cg_write_end(writer);

    cg_write_object(writer, "checks");
    write_extreme(writer, "mass_imbalance", model, CG_NODES, findings.mass_imbalance);
    write_extreme(writer, "headloss_error", model, CG_LINKS, findings.head_error);
    cg_write_end(writer);
}

static void write_flow_balance(cg_writer *writer, const cg_observed_run *simulation)
{
    cg_write_object(writer, "flow_balance");
    for (cg_flow_part part = 0; part < CG_FLOW_PART_COUNT; part++)
        cg_write_double(writer, cg_flow_part_names[part],
                        cg_balance_mean_cfs(&simulation->balance, part) * simulation->model->units.flow_per_cfs);
    cg_write_double(writer, "ratio", cg_balance_ratio(&simulation->balance));
    cg_write_end(writer);
}

static void write_energy(cg_writer *writer, const cg_model *model, const cg_energy *energy)
{
    const cg_energy_totals totals = cg_energy_total(energy);
    cg_write_object(writer, "energy");
    cg_write_double(writer, "kwh", totals.total_kwh);
    cg_write_double(writer, "peak_kw", totals.peak_kw);
    cg_write_double(writer, "demand_charge", totals.demand_charge);
    cg_write_double(writer, "cost_per_day", totals.cost_per_day);
    cg_write_list(writer, "pumps");
    for (int i = 0; i < model->pump_count; i++) {
        const cg_pump_energy pump = cg_energy_of_pump(energy, i);
        cg_write_object(writer, NULL);
        cg_write_string(writer, "id", model->links[model->pumps[i].link].id);
        cg_write_double(writer, "utilization", pump.utilization_percent);
        cg_write_double(writer, "efficiency", pump.efficiency_percent);
        cg_write_double(writer, "kwh_per_volume", pump.kwh_per_volume);
        cg_write_double(writer, "mean_kw", pump.mean_kw);
        cg_write_double(writer, "peak_kw", pump.peak_kw);
        cg_write_double(writer, "cost_per_day", pump.cost_per_day);
        cg_write_double(writer, "kwh", pump.total_kwh);
        cg_write_end(writer);
    }
    cg_write_end(writer);
    cg_write_end(writer);
}

static void write_mass_balance(cg_writer *writer, cg_mass_balance balance)
{
    cg_write_object(writer, "mass_balance");
    cg_write_double(writer, "initial", balance.initial);
    cg_write_double(writer, "inflow", balance.inflow);
    cg_write_double(writer, "outflow", balance.outflow);
    cg_write_double(writer, "reacted", balance.reacted);
    cg_write_double(writer, "final", balance.final);
    cg_write_double(writer, "ratio", balance.ratio);
    cg_write_double(writer, "bulk_per_hour", balance.bulk_per_h);
    cg_write_double(writer, "wall_per_hour", balance.wall_per_h);
    cg_write_double(writer, "tank_per_hour", balance.tank_per_h);
    cg_write_double(writer, "source_per_hour", balance.source_per_h);
    cg_write_end(writer);
}

static void write_quality(cg_writer *writer, const cg_observed_run *simulation)
{
    const cg_model *model = simulation->model;
    const cg_quality_criteria *criteria = simulation->options.quality;
    const cg_quality_summary summary = cg_quality_sum_up(simulation->quality);
    const cg_quality_extreme extremes[] = {summary.highest, summary.lowest};
    const int duration_s = simulation->options.run.duration_s;
    cg_write_object(writer, "quality_summary");
    for (int i = 0; i < 2; i++)
        write_extreme(
            writer, i == 0 ? "highest" : "lowest", model, CG_NODES,
            (cg_extreme){.value = extremes[i].value, .element = extremes[i].node, .time_s = extremes[i].time_s});
    cg_write_int(writer, "window", criteria->window_s < duration_s ? criteria->window_s : duration_s);
    cg_write_double(writer, "low", criteria->low);
    cg_write_double(writer, "high", criteria->high);
    cg_write_double(writer, "share_outside", summary.share_outside);
    if (criteria->sensor_count > 0)
        cg_write_double(writer, "threshold", criteria->threshold);
    if (summary.detection_node != CG_NONE) {
        cg_write_int(writer, "detection_time", summary.detection_s);
        cg_write_string(writer, "detection_node", model->nodes[summary.detection_node].id);
    }
    if (model->quality.mode == CG_QUALITY_CHEMICAL) {
        if (criteria->sensor_count > 0 || criteria->has_own_hazard)
            cg_write_double(writer, "hazard", criteria->hazard);
        cg_write_double(writer, "mass_consumed", summary.mass_consumed);
        cg_write_double(writer, "volume_consumed", summary.contaminated_ft3 * model->units.volume_per_ft3);
    }
    cg_write_end(writer);
}

void cg_network_write_findings(cg_writer *writer, const cg_observed_run *simulation)
{
    write_summary(writer, simulation);
    write_flow_balance(writer, simulation);
    if (simulation->model->pump_count > 0)
        write_energy(writer, simulation->model, simulation->energy);
    if (!simulation->quality)
        return;
    write_mass_balance(writer, cg_quality_balance(simulation->quality));
    write_quality(writer, simulation);
}

void cg_network_warn_notices(cg_call *call, const cg_model *model)
{
    for (int i = 0; i < model->notice_count; i++) {
        const cg_notice *notice = &model->notices[i];
        cg_call_warn(call, &(cg_call_warning){.code = notice->code, .message = notice->message, .line = notice->line});
    }
}

static void warn_of_check(cg_call *call, const cg_model *model, cg_name_space space, cg_extreme worst, double limit,
                          const char *code, const char *format, const char *unit, const char *advice)
{
    if (worst.element == CG_NONE || !(worst.value > limit))
        return;
    const char *id = cg_element_id(model, space, worst.element);
    char message[320];
    snprintf(message, sizeof message, format, worst.value, unit, id, cg_clock_time(worst.time_s).text, advice);
    cg_call_warn(
        call, &(cg_call_warning){
                  .code = code, .message = message, .timed = true, .time_s = worst.time_s, .ids = &id, .id_count = 1});
}

void cg_network_warn_checks(cg_call *call, const cg_model *model, const cg_findings *findings, double outflow_cfs,
                            bool converged)
{
    // Each is well above what a loose ACCURACY and a valve's lag leave in an ordinary model.
    const double share = 0.05, least_cfs = 0.01, most_error_ft = 5;
    const cg_units *units = &model->units;
    const double limit_cfs = least_cfs + share * outflow_cfs;
    warn_of_check(call, model, CG_NODES, findings->mass_imbalance, limit_cfs * units->flow_per_cfs, "mass_imbalance",
                  "the reported flows are out of balance by %.4g %s at junction %.64s (%s)%s", units->flow_name, "");
    warn_of_check(call, model, CG_LINKS, findings->head_error, most_error_ft * units->length_per_ft, "headloss_error",
                  "the reported heads are %.4g %s from the head loss that the flow gives in link %.64s (%s)%s",
                  units->length_name,
                  converged ? ": ACCURACY hardly sees a small flow, so set HEADERROR in [OPTIONS]"
                            : ", in a run that did not converge");
}

void cg_network_warn_imbalance(cg_call *call, const cg_observed_run *simulation)
{
    const cg_findings findings = cg_verdict_findings(simulation->verdict);
    cg_network_warn_checks(call, simulation->model, &findings,
                           cg_balance_mean_cfs(&simulation->balance, CG_FLOW_OUTFLOW), simulation->converged);
}

void cg_network_warn_run(cg_call *call, const cg_model *model, cg_warnings *warnings)
{
    const char *ids[CG_WARNING_MAX_IDS];
    for (int i = 0; i < cg_warnings_count(warnings); i++) {
        const cg_warning warning = cg_warnings_get(warnings, i);
        for (int k = 0; k < warning.listed_count; k++)
            ids[k] = cg_element_id(model, warning.space, warning.elements[k]);
        cg_call_warn(call, &(cg_call_warning){.code = warning.code,
                                              .message = warning.message,
                                              .timed = true,
                                              .time_s = warning.time_s,
                                              .ids = ids,
                                              .id_count = (size_t)warning.listed_count});
    }
    cg_network_warn_notices(call, model);
}
