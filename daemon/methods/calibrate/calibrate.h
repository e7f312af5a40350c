// What the parts of network.calibrate share.
#pragma once
#include "methods/search/search.h"
#include "methods/study/sensors.h"
#include "water/study/calibrate/calibrate.h"

typedef struct cg_calibrate_call {
    cg_call *call;
    const cg_model *model;
    cg_study_request base;
    cg_study study;
    cg_search search;
    cg_sensors sensors; // of the series
    cg_reading_request request;
    cg_reading_set readings;
    cg_parameters parameters;
    cg_calibration calibration;
    bool starts_at_readings; // the tanks do
} cg_calibrate_call;

// request.c. The first reads the series and the tests, and the second needs the study started.
cg_status cg_calibrate_readings_param(cg_calibrate_call *c, cg_error *err);
cg_status cg_calibrate_parameters_param(cg_calibrate_call *c, cg_error *err);

// result.c: all but `inp`. `calibrated` is a study of the calibrated network, for its warnings.
cg_status cg_calibrate_write(cg_calibrate_call *c, const cg_study *calibrated, cg_error *err);

// summary.c: the lines of the summary, and the warnings.
void cg_calibrate_summarise(const cg_calibrate_call *c, cg_study_report *report);
