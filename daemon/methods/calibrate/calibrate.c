// network.calibrate.
#include "methods/calibrate/calibrate.h"

#include "methods/table.h"
#include "water/document/writing/write.h"

static cg_status start_tanks_at_readings(cg_calibrate_call *c, cg_error *err)
{
    cg_edit *edits = cg_call_alloc(c->call, (size_t)c->sensors.count + 1, sizeof *edits, err);
    if (!edits)
        return err->status;
    const int count = cg_first_level_edits(&c->request.series, &c->study.edited.model, edits);
    if (count == 0)
        return cg_params_fail(&c->call->params, "initial_levels", err,
                              "is observed, but no tank has a reading at time 0");
    return cg_study_share(&c->study, edits, count, err);
}

// With the parameters at their present values. Without a writer it only checks that a file can say them.
static cg_status write_file(cg_calibrate_call *c, cg_writer *writer, cg_error *err)
{
    cg_scenarios scenario;
    cg_bytes file = {0};
    CG_TRY(cg_parameters_at_values(&c->parameters, &c->study, &scenario, err));
    cg_status status = cg_document_write(c->model, &scenario, 0, &c->call->task, &file, err);
    if (status == CG_OK)
        status = cg_call_expect_reply(c->call, file.size, err);
    if (status == CG_OK && writer)
        cg_write_file(writer, "inp", file.data, file.size);
    cg_bytes_free(&file);
    return status;
}

// Without the seconds over which the run spreads hydrant tests of one time.
static int last_reading_s(const cg_calibrate_call *c)
{
    int last_s = 0;
    for (const cg_gauge_reading *r = c->readings.each; r < c->readings.each + c->readings.count; r++) {
        const cg_gauge *gauge = &c->readings.gauges[r->gauge];
        const int time_s = gauge->kind >= CG_GAUGE_STATIC ? c->request.tests[gauge->source].time_s : r->time_s;
        last_s = time_s > last_s ? time_s : last_s;
    }
    return last_s;
}

// The warnings are those of the calibrated network, and the work is that of the search.
static cg_status report(cg_calibrate_call *c, cg_study *calibrated, cg_error *err)
{
    cg_study_request request = c->base;
    request.duration_s = c->readings.times_s[c->readings.time_count - 1];
    CG_TRY(cg_parameters_at_values(&c->parameters, &c->study, &request.scenario, err));
    CG_TRY(cg_study_start(&request, calibrated, err));
    calibrated->request.duration_s = last_reading_s(c);
    calibrated->gpu = c->study.gpu;
    calibrated->batch_count = c->study.batch_count;
    calibrated->solve_count = c->study.solve_count;
    calibrated->total_trial_count = c->study.total_trial_count;
    return cg_calibrate_write(c, calibrated, err);
}

static cg_status run(cg_calibrate_call *c, cg_study *calibrated, cg_error *err)
{
    bool wants_file = false;
    CG_TRY(cg_params_bool(&c->call->params, "with_inp", &wants_file, err));
    CG_TRY(cg_search_param(c->call, &c->study, &c->base, &c->search, err));
    c->model = cg_network_model(c->base.network);
    CG_TRY(cg_calibrate_readings_param(c, err));
    CG_TRY(cg_study_start(&c->base, &c->study, err));
    if (c->starts_at_readings)
        CG_TRY(start_tanks_at_readings(c, err));
    CG_TRY(cg_reading_set_make(&c->request, &c->study, &c->readings, err));
    CG_TRY(cg_calibrate_parameters_param(c, err));
    CG_TRY(cg_call_expect_reply(c->call, (size_t)c->readings.count * 5 * sizeof(double), err));
    if (wants_file)
        CG_TRY(write_file(c, NULL, err));
    c->calibration.search = &c->search;
    c->calibration.parameters = &c->parameters;
    c->calibration.readings = &c->readings;
    CG_TRY(cg_calibrate(&c->calibration, err));
    CG_TRY(report(c, calibrated, err));
    return wants_file ? write_file(c, c->call->result, err) : CG_OK;
}

cg_status cg_method_network_calibrate(cg_call *call, cg_error *err)
{
    cg_calibrate_call c = {.call = call};
    cg_study calibrated = {0};
    const cg_status status = run(&c, &calibrated, err);
    cg_study_release(&calibrated);
    cg_study_release(&c.study);
    return status;
}
