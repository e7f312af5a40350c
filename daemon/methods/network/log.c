#include "methods/network/log.h"
#include "methods/network/describe.h"

#include <math.h>

void cg_log_free(cg_log *log)
{
    cg_bytes_free(&log->step_times_s);
    cg_bytes_free(&log->step_trials);
    cg_bytes_free(&log->step_us);
    cg_bytes_free(&log->trial_errors);
    cg_bytes_free(&log->trial_us);
    cg_writer_free(&log->events);
}

static void write_cause(cg_writer *writer, const cg_model *model, const cg_event *event)
{
    static const char *const causes[] = {[CG_BY_HYDRAULICS] = "hydraulics",
                                         [CG_BY_PATTERN] = "pattern",
                                         [CG_BY_CONTROL] = "control",
                                         [CG_BY_RULE] = "rule",
                                         [CG_BY_SCENARIO] = "scenario"};
    cg_write_string(writer, "cause", causes[event->cause]);
    if (event->cause == CG_BY_RULE)
        cg_write_string(writer, "rule", model->rules[event->cause_index].id);
    if (event->cause != CG_BY_CONTROL)
        return;
    const cg_control *control = &model->controls[event->cause_index];
    cg_write_int(writer, "line", control->line);
    if (control->trigger == CG_BELOW || control->trigger == CG_ABOVE)
        cg_write_string(writer, "node", model->nodes[control->node].id);
}

static void write_event(cg_writer *writer, const cg_model *model, int time_s, const cg_event *event)
{
    bool is_tank = event->space == CG_NODES;
    const char *kind = "tank";
    if (!is_tank) {
        static const char *const kinds[] = {[CG_CHECK_VALVE] = "pipe", [CG_PIPE] = "pipe", [CG_PUMP] = "pump"};
        int type = model->links[event->element].type;
        kind = type <= CG_PUMP ? kinds[type] : "valve";
    }
    cg_write_object(writer, NULL);
    cg_write_int(writer, "time", time_s);
    cg_write_string(writer, "kind", kind);
    cg_write_string(writer, "id", cg_element_id(model, event->space, event->element));
    cg_write_string(writer, "state", event->state);
    if (event->previous)
        cg_write_string(writer, "previous", event->previous);
    if (!isnan(event->value))
        cg_write_double(writer, is_tank ? "level" : "setting", event->value);
    if (!is_tank)
        write_cause(writer, model, event);
    cg_write_end(writer);
}

static void add_step(cg_log *log, const cg_instant *instant)
{
    double total_us = 0;
    for (int i = 0; i < instant->trial_count; i++)
        total_us += instant->trial_us[i];
    total_us = round(total_us * 1000) / 1000; // the clocks count nanoseconds
    cg_bytes_append(&log->step_times_s, &instant->time_s, sizeof(int32_t));
    cg_bytes_append(&log->step_trials, &instant->trial_count, sizeof(int32_t));
    cg_bytes_append(&log->step_us, &total_us, sizeof total_us);
}

cg_status cg_log_observe(cg_log *log, const cg_model *model, const cg_instant *instant, cg_events *events,
                         cg_error *err)
{
    if (log->has_steps)
        add_step(log, instant);
    if (log->has_trials) {
        cg_bytes_append(&log->trial_errors, instant->trial_error, (size_t)instant->trial_count * sizeof(double));
        cg_bytes_append(&log->trial_us, instant->trial_us, (size_t)instant->trial_count * sizeof(double));
    }
    cg_event event;
    while (log->has_events && cg_events_next(events, &event))
        write_event(&log->events, model, instant->time_s, &event);
    if (log->step_times_s.status || log->step_trials.status || log->step_us.status || log->trial_errors.status ||
        log->trial_us.status || cg_writer_status(&log->events))
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the run's steps and events; ask for a stream");
    return CG_OK;
}

size_t cg_log_size_bytes(const cg_log *log)
{
    return log->step_times_s.size + log->step_trials.size + log->step_us.size + log->trial_errors.size +
           log->trial_us.size + log->events.text.size;
}

static void write_list(cg_writer *writer, const char *key, cg_dtype dtype, cg_bytes *list)
{
    cg_write_array(writer, key, dtype, list->data ? list->data : "",
                   (cg_shape){1, {list->size / cg_dtype_bytes(dtype)}});
    list->size = 0;
}

void cg_log_write(cg_log *log, cg_writer *writer)
{
    if (log->has_steps) {
        cg_write_object(writer, "steps");
        write_list(writer, "time", CG_I32, &log->step_times_s);
        write_list(writer, "count", CG_I32, &log->step_trials);
        write_list(writer, "microseconds", CG_F64, &log->step_us);
        cg_write_end(writer);
    }
    if (log->has_trials) {
        cg_write_object(writer, "trials");
        write_list(writer, "residual", CG_F64, &log->trial_errors);
        write_list(writer, "microseconds", CG_F64, &log->trial_us);
        cg_write_end(writer);
    }
    if (log->has_events) {
        cg_write_list(writer, "events");
        if (log->events.text.size > 0)
            cg_write_raw(writer, NULL, log->events.text.data, log->events.text.size);
        cg_write_end(writer);
        cg_writer_free(&log->events);
    }
}
