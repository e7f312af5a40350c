// The contamination events of a sensor study: one injection at each of some nodes, at each of some times. The
// contaminant is the only substance in the network, whatever the file says of water quality.
#pragma once
#include "proto/sensors/placement.h"
#include "water/ensemble/ensemble.h"
#include "water/study/study.h"

typedef struct cg_injection_request {
    const cg_sensor_problem *problem;
    const int *sources, *sites; // [source_count] and [site_count] nodes
    double mass_per_minute;
    int inject_s;
    double decay_per_day;
    double threshold, hazard;
    int first_block, block_count; // of the events to simulate
    size_t memory_bytes;          // as in cg_ensemble_request
} cg_injection_request;

typedef struct cg_injections {
    cg_injection_request request;
    cg_study *study;
    cg_model model;
    cg_ensemble_plan plan;
    cg_ensemble *ensemble;
    cg_bytes *records; // [record_count] of the wave in hand
    int record_count, wave_event;
    size_t reserved_bytes; // for those
} cg_injections;

// Follows the study's hydraulics from time 0, and settles its backend. Fails with CG_ERR_INPUT if they stop short. End
// with cg_injections_release, also after a failure.
cg_status cg_injections_start(cg_study *study, const cg_injection_request *request, cg_injections *injections,
                              cg_error *err);
void cg_injections_release(cg_injections *injections); // accepts a zeroed one

cg_impact_source cg_injections_simulate; // with the injections as its context
