// network.leaks, and its table of signatures.
#include "methods/study/leaks.h"

#include "methods/table.h"

#include <math.h>

enum { LEADING_COLUMNS = 3 };

typedef struct signature_row {
    double largest_ft; // among the pressure sensors
    const char *sensor;
} signature_row;

static signature_row find_largest(const cg_sensors *sensors, const double *changes)
{
    signature_row row = {NAN, NULL};
    for (int p = 0; p < sensors->count; p++)
        if (sensors->picks[p].field != CG_FIELD_FLOW && fabs(changes[p]) > (row.sensor ? row.largest_ft : -1))
            row = (signature_row){fabs(changes[p]), sensors->each[p].name};
    return row;
}

static void summarise(const cg_leaks_call *leaks, const signature_row *rows, cg_study_report *report)
{
    const cg_units *units = &leaks->model->units;
    int faintest = CG_NONE, clearest = CG_NONE;
    for (int i = 0; i < report->row_count; i++) {
        if (rows[i].sensor && (faintest == CG_NONE || rows[i].largest_ft < rows[faintest].largest_ft))
            faintest = i;
        if (rows[i].sensor && (clearest == CG_NONE || rows[i].largest_ft > rows[clearest].largest_ft))
            clearest = i;
    }
    const int ends[] = {clearest, faintest};
    for (int i = 0; i < 2 && faintest != CG_NONE; i++)
        cg_study_say(report, i == 0 ? "Clearest" : "Faintest", "a leak at %s moves no pressure by more than %.3g %s",
                     leaks->model->nodes[leaks->junctions.index[ends[i]]].id,
                     rows[ends[i]].largest_ft * units->pressure_per_ft, units->pressure_name);
}

static cg_status write_signatures(cg_leaks_call *leaks, const cg_probe *probe, cg_error *err)
{
    const cg_units *units = &leaks->model->units;
    const cg_sensors *sensors = &leaks->sensors;
    const size_t count = (size_t)leaks->junctions.count;
    signature_row *rows = cg_study_alloc(&leaks->study, count, sizeof *rows, err);
    cg_study_column *columns = cg_study_alloc(&leaks->study, LEADING_COLUMNS + probe->stride + 1, sizeof *columns, err);
    if (!rows || !columns)
        return err->status;
    for (size_t i = 0; i < count; i++)
        rows[i] = find_largest(sensors, probe->changes + i * probe->stride);
    columns[0] = (cg_study_column){"node", CG_COLUMN_NODE, leaks->junctions.index, sizeof(int), NULL, 1, NULL};
    columns[1] = (cg_study_column){"largest_change",
                                   CG_COLUMN_NUMBER,
                                   &rows->largest_ft,
                                   sizeof *rows,
                                   units->pressure_name,
                                   units->pressure_per_ft,
                                   NULL};
    columns[2] = (cg_study_column){"sensor", CG_COLUMN_TEXT, (const void *)&rows->sensor, sizeof *rows, NULL, 1, NULL};
    for (int p = 0; p < sensors->count; p++)
        columns[LEADING_COLUMNS + p] = (cg_study_column){sensors->each[p].name,
                                                         CG_COLUMN_NUMBER,
                                                         probe->changes + p,
                                                         probe->stride * sizeof(double),
                                                         sensors->each[p].unit,
                                                         sensors->each[p].scale,
                                                         NULL};
    const cg_study_condition conditions[] = {
        {"leak_size", leaks->size_cfs * units->flow_per_cfs, units->flow_name},
        {"accuracy", fmin(leaks->base.accuracy, leaks->model->options.accuracy), NULL},
        {0},
    };
    cg_study_report report = {.study = "leaks",
                              .row_count = (int)count,
                              .columns = columns,
                              .conditions = conditions,
                              .rank_column = 1,
                              .has_own_marks = true,
                              .failed_count = probe->failed_count};
    CG_TRY(cg_study_standings(&leaks->study, &report, err));
    for (size_t i = 0; i < count; i++)
        report.standings[i] = probe->has_failed[i] ? CG_ROW_MISSING : CG_ROW_SOUND;
    summarise(leaks, rows, &report);
    return cg_study_write(leaks->call, &leaks->study, &report, err);
}

static cg_status list_signatures(cg_leaks_call *leaks, cg_error *err)
{
    const cg_params *params = &leaks->call->params;
    const char *const others[] = {"noise",         "flow_noise",       "bias",         "demand_spread",
                                  "system_spread", "roughness_spread", "distribution", "seed"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (cg_params_get(params, others[i]))
            return cg_params_fail(params, others[i], err, "applies only to observed readings");
    const size_t count = (size_t)leaks->junctions.count, width = (size_t)leaks->sensors.count;
    CG_TRY(cg_call_expect_reply(leaks->call, count * width * sizeof(double), err));
    cg_study *study = &leaks->study;
    CG_TRY(cg_study_start(&leaks->base, study, err));
    if (isnan(leaks->size_cfs))
        leaks->size_cfs = cg_leak_usual_cfs(study);
    cg_probe probe = {.pick_count = leaks->sensors.count, .picks = leaks->sensors.picks, .stride = width};
    probe.changes = cg_study_alloc(study, count + 1, width * sizeof(double), err);
    probe.has_failed = cg_study_alloc(study, count, sizeof *probe.has_failed, err);
    if (!probe.changes || !probe.has_failed)
        return err->status;
    cg_leak_set set;
    CG_TRY(cg_leak_set_make(study, leaks->junctions.index, leaks->junctions.count, leaks->size_cfs, &set, err));
    study->progress_to = 0;
    CG_TRY(cg_probe_base(study, &probe, probe.changes + count * width, err));
    study->progress_to = 1;
    CG_TRY(cg_signatures_run(study, &set, &probe, err));
    return write_signatures(leaks, &probe, err);
}

// For the map. A flow meter is on a link, and gets no mark.
static void mark_sensors(const cg_leaks_call *leaks)
{
    cg_writer *result = leaks->call->result;
    cg_write_object(result, "marked");
    cg_write_string(result, "label", "Sensor");
    cg_write_list(result, "nodes");
    for (int p = 0; p < leaks->sensors.count; p++)
        if (leaks->sensors.picks[p].field != CG_FIELD_FLOW)
            cg_write_string(result, NULL, leaks->model->nodes[leaks->sensors.picks[p].index].id);
    cg_write_end(result);
    cg_write_end(result);
}

static cg_status run(cg_leaks_call *leaks, cg_error *err)
{
    const cg_params *params = &leaks->call->params;
    CG_TRY(cg_study_param(leaks->call, &leaks->base, err));
    leaks->model = cg_network_model(leaks->base.network);
    leaks->base.accuracy = CG_LEAK_ACCURACY;
    CG_TRY(cg_accuracy_param(params, &leaks->base.accuracy, err));
    CG_TRY(cg_sensors_param(params, leaks->model, &leaks->sensors, err));
    CG_TRY(cg_distinct_junctions_param(params, leaks->model, &leaks->junctions, err));
    double size = NAN;
    CG_TRY(cg_params_number(params, "size", &size, err));
    leaks->size_cfs = size / leaks->model->units.flow_per_cfs;
    mark_sensors(leaks);
    return cg_params_get(params, "observed") ? cg_leaks_locate(leaks, err) : list_signatures(leaks, err);
}

cg_status cg_method_network_leaks(cg_call *call, cg_error *err)
{
    cg_leaks_call leaks = {.call = call};
    const cg_status status = run(&leaks, err);
    cg_study_release(&leaks.study);
    return status;
}
