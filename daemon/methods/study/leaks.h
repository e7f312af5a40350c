// What the two halves of network.leaks share.
#pragma once
#include "methods/study/sensors.h"
#include "methods/study/uncertainty.h"

typedef struct cg_leaks_call {
    cg_call *call;
    const cg_model *model;
    cg_study_request base;
    cg_study study;
    cg_sensors sensors;
    cg_elements junctions;
    double size_cfs; // NaN if not given
} cg_leaks_call;

// Warns of the readings that were left out, and lists them as "left_out" in the open object.
void cg_leaks_report_faults(const cg_leaks_call *leaks, const cg_readings *readings, const cg_reading_fault *faults);

// With `observed`: starts the study, runs it and writes the result.
cg_status cg_leaks_locate(cg_leaks_call *leaks, cg_error *err);
