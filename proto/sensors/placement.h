// Places sensors by their impacts (impacts.h), scores them, and writes that part of the study's result.
//
// The impacts are kept in a table of bounded size. If they outgrow it, it keeps a fixed sample of the blocks of events:
// the sensors are then chosen by that sample, and scored by a second pass over all the events.
#pragma once
#include "base/task.h"
#include "proto/sensors/impacts.h"

typedef cg_status cg_impact_visitor(void *context, const cg_impact_record *record, cg_error *err);

// Hands over every record, in order. It may be called twice.
typedef cg_status cg_impact_source(void *context, cg_impact_visitor *visit, void *visit_context, cg_error *err);

// Sums over events, each up to its detection or else the end of the run.
typedef struct cg_sensor_score {
    double events, detected, detection_s; // the last over those detected
    double penalised_s, volume;
} cg_sensor_score;

typedef struct cg_placement {
    const cg_sensor_problem *problem;
    int sensor_count;
    int *sensors;               // [sensor_count] sites: those that exist, then each the most useful after those before
    cg_sensor_score *curve;     // [sensor_count + 1] of the first so many
    cg_sensor_score *by_source; // [source_count] of them all
    int swap_count;
    int sampled_events;  // that they were chosen by
    double most_benefit; // that so many new sensors could add to those that exist, summed over the events
} cg_placement;

// The caller releases the placement, also after a failure.
cg_status cg_placement_make(const cg_sensor_problem *problem, cg_impact_source *source, void *context, cg_task *task,
                            cg_placement *placement, cg_error *err);
void cg_placement_release(cg_placement *placement); // accepts a zeroed one

// The sum that the objective makes least.
static inline double cg_sensor_loss(const cg_sensor_problem *problem, const cg_sensor_score *score)
{
    if (problem->objective == CG_MOST_LIKELY)
        return score->events - score->detected;
    return problem->objective == CG_LEAST_TIME ? score->penalised_s : score->volume;
}

// Into an open object: the sensors and their scores, "curve", "blind_spots", "table", "marked" and "summary".
cg_status cg_placement_write(cg_writer *writer, const cg_placement *placement, cg_error *err);
