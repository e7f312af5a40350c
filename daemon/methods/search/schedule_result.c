// The result of network.schedule.
#include "methods/search/schedule.h"

#include "proto/clock_time.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static const double *speeds_of(const cg_schedule_job *j, int pump)
{
    return j->found.speeds + (size_t)pump * (size_t)j->found.slot_count;
}

static const char *pump_id(const cg_schedule_job *j, int pump)
{
    return j->options.model->links[j->options.pumps[pump].link].id;
}

static void write_answer(const cg_schedule_job *j, cg_writer *writer)
{
    cg_write_object(writer, "answer");
    cg_write_object(writer, "links");
    for (int p = 0; p < j->options.pump_count; p++) {
        const double *speeds = speeds_of(j, p);
        cg_write_list(writer, pump_id(j, p));
        for (int slot = 0; slot < j->found.slot_count; slot++) {
            if (slot > 0 && speeds[slot] == speeds[slot - 1])
                continue;
            cg_write_object(writer, NULL);
            if (slot > 0)
                cg_write_int(writer, "start", (int64_t)slot * j->options.step_s);
            cg_write_double(writer, "speed", speeds[slot]);
            cg_write_bool(writer, "hold", true);
            cg_write_end(writer);
        }
        cg_write_end(writer);
    }
    cg_write_end(writer);
    cg_write_end(writer);
}

// "0:00-6:30 22:00-24:00", from the call's memory; NULL on failure.
static const char *running_times(cg_schedule_job *j, int pump, cg_error *err)
{
    const size_t each_bytes = 2 * sizeof(cg_clock_time(0).text);
    const double *speeds = speeds_of(j, pump);
    char *text = cg_call_alloc(j->call, (size_t)j->found.slot_count / 2 + 1, each_bytes, err), *end = text;
    if (!text)
        return NULL;
    *text = '\0';
    for (int slot = 0; slot < j->found.slot_count; slot++) {
        const int first = slot;
        while (slot < j->found.slot_count && speeds[slot] > 0)
            slot++;
        const int end_s = (int)fmin((double)slot * j->options.step_s, j->options.request.duration_s);
        if (slot > first)
            end += snprintf(end, each_bytes, "%s%s-%s", end > text ? " " : "",
                            cg_clock_time(first * j->options.step_s).text, cg_clock_time(end_s).text);
    }
    return text;
}

static cg_status write_series(const cg_schedule_job *j, const cg_operation *operation, cg_writer *writer, cg_error *err)
{
    const cg_model *model = j->options.model;
    const size_t times = (size_t)operation->time_count, pumps = (size_t)j->options.pump_count;
    double *levels = cg_call_alloc(j->call, times * (size_t)model->tank_count, sizeof *levels, err), *level = levels;
    if (!levels)
        return err->status;
    for (size_t i = 0; i < times * (size_t)model->tank_count; i++)
        if (model->tanks[i % (size_t)model->tank_count].area_ft2 > 0)
            *level++ = operation->levels_ft[i] * model->units.length_per_ft;
    cg_write_doubles(writer, "time", operation->times_s, times);
    cg_write_array(writer, "speed", CG_F64, operation->speeds, (cg_shape){2, {times, pumps}});
    cg_write_array(writer, "price", CG_F64, operation->prices, (cg_shape){2, {times, pumps}});
    cg_write_array(writer, "level", CG_F64, levels, (cg_shape){2, {times, (size_t)(level - levels) / times}});
    return CG_OK;
}

static cg_status write_operation(const cg_schedule_job *j, const char *key, const cg_operation *operation,
                                 cg_error *err)
{
    cg_writer *writer = j->call->result;
    cg_write_object(writer, key);
    cg_write_double(writer, "cost", operation->cost);
    cg_write_double(writer, "energy", operation->energy_kwh);
    cg_write_bool(writer, "feasible", operation->breaches.count == 0);
    CG_TRY(write_series(j, operation, writer, err));
    cg_write_end(writer);
    return CG_OK;
}

static void write_tanks(const cg_model *model, cg_writer *writer)
{
    cg_write_list(writer, "tanks");
    for (int i = 0; i < model->tank_count; i++) {
        const cg_node *node = &model->nodes[model->junction_count + i];
        if (model->tanks[i].area_ft2 == 0)
            continue;
        cg_write_object(writer, NULL);
        cg_write_string(writer, "id", node->id);
        cg_write_double(
            writer, "min_level",
            cg_study_tidied((model->tanks[i].min_head_ft - node->elevation_ft) * model->units.length_per_ft));
        cg_write_double(
            writer, "max_level",
            cg_study_tidied((model->tanks[i].max_head_ft - node->elevation_ft) * model->units.length_per_ft));
        cg_write_end(writer);
    }
    cg_write_end(writer);
}

static void summarise(const cg_schedule_job *j, cg_study_report *report)
{
    const cg_model *model = j->options.model;
    const cg_operation *found = &j->found.found, *own = &j->found.own;
    const bool has_prices = j->found.has_prices;
    const double before = has_prices ? own->cost : own->energy_kwh,
                 saving = before - (has_prices ? found->cost : found->energy_kwh);
    const char *unit = has_prices ? "" : " kWh";
    if (has_prices)
        cg_study_say(report, "Cost", "%s, for %s kWh", cg_money(found->cost).text, cg_money(found->energy_kwh).text);
    else
        cg_study_say(report, "Energy", "%s kWh, which is made least since the file has no prices",
                     cg_money(found->energy_kwh).text);
    if (before > 0 && saving < 0)
        cg_study_say(report, "Saving", "none: this is %s%s more than the %s%s of the file's own operation",
                     cg_money(-saving).text, unit, cg_money(before).text, unit);
    else if (before > 0)
        cg_study_say(report, "Saving", "%s%s, or %.1f%% of the %s%s of the file's own operation", cg_money(saving).text,
                     unit, 100 * saving / before, cg_money(before).text, unit);
    else
        cg_study_say(report, "Saving", "none: the file's own operation runs no pump");
    if (own->breaches.count > 0)
        cg_study_say(report, "", "that operation breaks %d limit%s: %s", own->breaches.count,
                     own->breaches.count == 1 ? "" : "s", cg_breach_describe(model, own->breaches.listed, NULL).text);
    if (found->tightest.element != CG_NONE && found->tightest.severity <= 0)
        cg_study_say(report, "Tightest", "%s", cg_breach_describe(model, &found->tightest, NULL).text);
    cg_breaches_write(j->call, model, &found->breaches, NULL, report);
    cg_write_double(j->call->result, "cost", found->cost);
    cg_write_double(j->call->result, "saving", own->cost - found->cost);
}

static cg_status write_report(cg_schedule_job *j, const char *const *times, cg_error *err)
{
    const struct cg_pump_use *use = j->found.found.pumps, *own = j->found.own.pumps;
    const cg_study_column columns[] = {
        {"link", CG_COLUMN_LINK, &j->options.pumps->link, .stride_bytes = sizeof *j->options.pumps},
        {"cost", CG_COLUMN_NUMBER, &use->cost, sizeof *use, .scale = 1},
        {"starts", CG_COLUMN_COUNT, &use->starts, .stride_bytes = sizeof *use},
        {"hours", CG_COLUMN_NUMBER, &use->hours, sizeof *use, .scale = 1},
        {"runs", CG_COLUMN_TEXT, (const void *)times, .stride_bytes = sizeof *times},
        {"energy", CG_COLUMN_NUMBER, &use->energy_kwh, sizeof *use, "kWh", .scale = 1},
        {"own_cost", CG_COLUMN_NUMBER, &own->cost, sizeof *own, .scale = 1},
        {"own_starts", CG_COLUMN_COUNT, &own->starts, .stride_bytes = sizeof *own},
        {0},
    };
    const cg_study_condition conditions[] = {
        {"pressure_limit", j->min_pressure, j->options.model->units.pressure_name},
        {"max_starts", j->options.most_starts < INT_MAX ? (double)j->options.most_starts : NAN, NULL},
        {"step", j->options.step_s, "s"},
        {0},
    };
    cg_study_report report = {.study = "schedule",
                              .row_count = j->options.pump_count,
                              .columns = columns,
                              .conditions = conditions,
                              .rank_column = 1,
                              .worst_is_high = true};
    summarise(j, &report);
    return cg_study_write(j->call, &j->study, &report, err);
}

cg_status cg_schedule_write(cg_schedule_job *j, cg_error *err)
{
    cg_writer *writer = j->call->result;
    const size_t pumps = (size_t)j->options.pump_count;
    const char **times = (const char **)cg_call_alloc(j->call, pumps, sizeof *times, err);
    if (!times)
        return err->status;
    for (int p = 0; p < j->options.pump_count; p++)
        if (!(times[p] = running_times(j, p, err)))
            return err->status;
    write_answer(j, writer);
    cg_write_array(writer, "speeds", CG_F64, j->found.speeds, (cg_shape){2, {pumps, (size_t)j->found.slot_count}});
    cg_write_int(writer, "start_clock", j->options.model->times.start_clock_s);
    write_tanks(j->options.model, writer);
    CG_TRY(write_operation(j, "scheduled", &j->found.found, err));
    CG_TRY(write_operation(j, "own", &j->found.own, err));
    cg_search_write(j->call, &j->search);
    return write_report(j, times, err);
}
