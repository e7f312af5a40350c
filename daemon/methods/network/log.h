// The parts of a network result that grow with every step: "steps", "trials" and "events".
#pragma once
#include "proto/writer.h"
#include "water/report/events.h"

// Zeroed but for the first three fields. Each list holds what has not been written yet.
typedef struct cg_log {
    bool has_steps, has_trials, has_events;
    cg_bytes step_times_s, step_trials;       // of int32_t
    cg_bytes step_us, trial_errors, trial_us; // of double
    cg_writer events;                         // the items of a list, as JSON
} cg_log;

void cg_log_free(cg_log *log);

// Call with every instant in turn. `events` has observed the instant; it may be NULL unless has_events.
cg_status cg_log_observe(cg_log *log, const cg_model *model, const cg_instant *instant, cg_events *events,
                         cg_error *err);

size_t cg_log_size_bytes(const cg_log *log);

// Writes what it holds, and forgets it.
void cg_log_write(cg_log *log, cg_writer *writer);
