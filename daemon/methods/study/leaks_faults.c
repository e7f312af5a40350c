// The readings that network.leaks left out.
#include "methods/network/describe.h"
#include "methods/study/leaks.h"
#include "proto/clock_time.h"

#include <stdio.h>

enum { MOST_LISTED = 1000, MOST_NAMED = 5, NAMED_BYTES = 200 };

static const struct {
    const char *word, *phrase;
} kinds[CG_READING_FAULTS] = {
    [CG_READING_DROPOUT] = {"dropout", "dropped out"},
    [CG_READING_STUCK] = {"stuck", "was stuck"},
    [CG_READING_SPIKE] = {"spike", "spiked"},
    [CG_READING_AT_ODDS] = {"at_odds", "was at odds with the rest"},
};

// Successive readings of one sensor with one fault.
typedef struct stretch {
    const cg_sensor *sensor;
    cg_reading_fault fault;
    int from_s, to_s, count;
    double value; // the first, in the file's units
} stretch;

typedef struct fault_report {
    cg_writer *writer;
    int stretch_count, reading_count, first_s;
    char names[MOST_NAMED * NAMED_BYTES], *end;
    const char *ids[CG_MAX_SENSORS];
    size_t id_count;
} fault_report;

static void write_stretch(cg_writer *writer, const stretch *s)
{
    cg_write_object(writer, NULL);
    cg_write_string(writer, "sensor", s->sensor->name);
    cg_write_string(writer, "cause", kinds[s->fault].word);
    cg_write_int(writer, "from", s->from_s);
    cg_write_int(writer, "to", s->to_s);
    cg_write_int(writer, "count", s->count);
    cg_write_end(writer);
}

static void add_stretch(fault_report *r, const stretch *s)
{
    if (r->stretch_count < MOST_LISTED)
        write_stretch(r->writer, s);
    if (r->stretch_count < MOST_NAMED)
        r->end += snprintf(r->end, NAMED_BYTES, "%s%.80s %s %s %s%s%s (%.5g %.10s)", r->stretch_count > 0 ? ", " : "",
                           s->sensor->name, kinds[s->fault].phrase, s->count > 1 ? "from" : "at",
                           cg_clock_time(s->from_s).text, s->count > 1 ? " to " : "",
                           s->count > 1 ? cg_clock_time(s->to_s).text : "", s->value, s->sensor->unit);
    r->first_s = r->stretch_count == 0 || s->from_s < r->first_s ? s->from_s : r->first_s;
    r->stretch_count++;
    r->reading_count += s->count;
}

static void add_sensor(fault_report *r, const cg_leaks_call *leaks, const cg_readings *readings,
                       const cg_reading_fault *faults, int p)
{
    const size_t width = (size_t)readings->sensor_count;
    const cg_sensor *sensor = &leaks->sensors.each[p];
    const int count_before = r->stretch_count;
    for (int first = 0, end = 0; first < readings->time_count; first = end) {
        const size_t at = (size_t)first * width + (size_t)p;
        while (end < readings->time_count && faults[(size_t)end * width + (size_t)p] == faults[at])
            end++;
        if (faults[at] != CG_READING_SOUND)
            add_stretch(r, &(stretch){sensor, faults[at], readings->times_s[first], readings->times_s[end - 1],
                                      end - first, readings->values[at] * sensor->scale});
    }
    const cg_pick *pick = &leaks->sensors.picks[p];
    if (r->stretch_count > count_before)
        r->ids[r->id_count++] =
            cg_element_id(leaks->model, pick->field == CG_FIELD_FLOW ? CG_LINKS : CG_NODES, pick->index);
}

void cg_leaks_report_faults(const cg_leaks_call *leaks, const cg_readings *readings, const cg_reading_fault *faults)
{
    fault_report r = {.writer = leaks->call->result};
    r.end = r.names;
    cg_write_list(r.writer, "left_out");
    for (int p = 0; p < readings->sensor_count; p++)
        add_sensor(&r, leaks, readings, faults, p);
    cg_write_end(r.writer);
    if (r.stretch_count == 0)
        return;
    char message[sizeof r.names + 100];
    snprintf(message, sizeof message, "%d reading%s left out: %s%s", r.reading_count,
             r.reading_count == 1 ? " is" : "s are", r.names, r.stretch_count > MOST_NAMED ? ", and others" : "");
    cg_call_warn(leaks->call, &(cg_call_warning){.code = "bad_reading",
                                                 .message = message,
                                                 .timed = true,
                                                 .time_s = r.first_s,
                                                 .ids = r.ids,
                                                 .id_count = r.id_count});
}
