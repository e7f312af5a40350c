// What a calibration is to match, as one list of readings that a single run from time 0 gives.
//
// A hydrant test takes one second of that run, at its time of day: too short to move a tank. Its gauge gives the
// pressure during the test; or, if that was read before it too, that static pressure and the drop, which an error in
// the gauge's height does not touch.
#pragma once
#include "water/study/leaks/locate.h"

typedef enum cg_gauge_kind {
    CG_GAUGE_PRESSURE,
    CG_GAUGE_LEVEL, // at a tank
    CG_GAUGE_FLOW,
    CG_GAUGE_STATIC, // the rest are of one test each
    CG_GAUGE_RESIDUAL,
    CG_GAUGE_DROP,
    CG_GAUGE_KINDS
} cg_gauge_kind;

// All in internal units.
typedef struct cg_gauge {
    cg_gauge_kind kind;
    int source;         // the sensor or the test
    double usual_noise; // of such an instrument together with a fair model, or as stated
    bool is_stated;
    double noise; // the scale of Student's t, as last estimated
} cg_gauge;

// A run's value for it is picked[cell], less picked[less_cell] unless that is CG_NONE.
typedef struct cg_gauge_reading {
    int gauge, time_s, cell, less_cell;
    double value;
} cg_gauge_reading;

typedef struct cg_hydrant_test {
    int hydrant, gauge_node, time_s;
    double flow_cfs, residual_ft, static_ft; // the last may be NaN
} cg_hydrant_test;

typedef struct cg_reading_request {
    cg_readings series; // may be zeroed
    int test_count;
    const cg_hydrant_test *tests;    // [test_count]
    int held_out_after_s;            // later readings of the series are held out
    double noise[CG_GAUGE_FLOW + 1]; // NaN where it is to be estimated
} cg_reading_request;

typedef struct cg_reading_set {
    int gauge_count, count;
    cg_gauge *gauges;       // [gauge_count] the sensors, and then those of the tests
    cg_gauge_reading *each; // [count] the tests', and then the rest by time
    int kept_count;         // those that are not held out, which come first

    int pick_count, time_count, edit_count;
    cg_pick *picks;
    int *times_s;
    cg_edit *edits; // [edit_count] that open and shut the hydrants, and that make a single run stop at each time
    int hydrant_edit_count; // the first of them
} cg_reading_set;

// Memory is the study's, which has been started. Fails with CG_ERR_INPUT if nothing is left to fit.
cg_status cg_reading_set_make(const cg_reading_request *request, cg_study *study, cg_reading_set *out, cg_error *err);

// Of the first `count` readings, from picked[time][pick], whose values lie `stride` apart.
void cg_reading_set_model(const cg_reading_set *set, int count, const double *picked, size_t stride, double *out);

// Has tanks start at the levels that were read at time 0, within their limits, and returns how many.
int cg_first_level_edits(const cg_readings *series, const cg_model *model, cg_edit *edits); // [sensor_count]
