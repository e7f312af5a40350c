// network.schedule: what its params (schedule.c) hand to its result (schedule_result.c).
#pragma once
#include "methods/search/limits.h"
#include "water/study/schedule/schedule.h"

typedef struct cg_schedule_job {
    cg_call *call;
    cg_study study;
    cg_search search;
    cg_edited_model edited; // by the request's scenario
    cg_schedule_options options;
    double min_pressure; // in the file's unit, or NaN
    cg_schedule found;
} cg_schedule_job;

cg_status cg_schedule_write(cg_schedule_job *job, cg_error *err);
