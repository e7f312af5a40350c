// Fits parameters of a network to what sensors and hydrant tests read.
//
// 1. A pump that switches a little late leaves a reading far off, so the misfit is full of steps. Differential
// evolution
//    finds the right basin (explore.c), by a measure that takes each sensor's errors as they come (noise.c).
// 2. Gauss-Newton steps on Student's t then polish the best (polish.c). Both are repeated from a new start until two
//    starts agree.
// 3. With a parameter for each pipe, those are then freed too, and held near 1 by their prior.
// 4. The model is tried on the readings that were held out. If they are then to be used, it is polished again.
// 5. The errors are those of the linearised problem, and a single run gives the values that are reported.
#pragma once
#include "water/study/calibrate/parameters.h"
#include "water/study/calibrate/readings.h"
#include "water/study/search/search.h"

typedef struct cg_calibration {
    // For the caller to fill in. The study has been started, at time 0.
    cg_search *search;
    cg_parameters *parameters; // their values and errors are set
    cg_reading_set *readings;  // the sensors' noise is set
    bool uses_held_out;        // in the end

    // [reading_count] each, in internal units; NaN where a junction is cut off or the run stopped.
    double *before, *after;             // the model as it came, and calibrated
    double *forecast;                   // as fitted without the readings that are held out
    bool has_converged;                 // at every instant of the run that gave `after`
    int fitted_count;                   // of the readings, in the end
    double misfit_before, misfit_after; // as cg_misfit has them, over all readings
    int start_count;
    bool starts_agree;
} cg_calibration;

// Memory is the study's. Fails as a batch does.
cg_status cg_calibrate(cg_calibration *calibration, cg_error *err);
