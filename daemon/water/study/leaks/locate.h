// Ranks junctions by how well one leak there explains what sensors read. The fit is by generalised least squares.
//
// 1. The leak-free network is simulated over the readings. The differences are averaged over 12 windows: more for
//    readings that span over a day, and fewer where windows times sensors would pass 768.
// 2. In the middle of each window, with tanks and controlled links as they then are, batches solve a leak at each
//    junction and 768 samples of the demands and roughness. Each change in a tank's inflow is carried into its later
//    levels. A leak's flow follows the square root of its pressure.
// 3. The samples give the covariance of the errors. Added to it are the sensors' noise and bias, an error in all
//    roughness together, and upsets within a window: a controlled link in its other state, a jump in a tank's level, a
//    surge of demand.
// 4. Each junction's leak is fitted four times. Between fits, the upsets that the best leak does not need are made less
//    likely.
// 5. A leak also moves the times at which pumps switch. So if the best one stands out by 3 standard errors, all this is
//    repeated about a simulation that has it, with each junction solved at its fitted size, until the best leak stays
//    where it is and moves by under a quarter of its error. There are at most four rounds. Each judges the readings
//    afresh.
// 6. The size of the model's errors is itself fitted by maximum likelihood, from 1 to 16 times that stated, once with
//    the best leak and once without any. The leak stands out only by as much as the first is the likelier, so it is not
//    claimed where a worse model explains the readings as well.
#pragma once
#include "water/study/leaks/signatures.h"
#include "water/study/uncertainty.h"

#define CG_CREDIBLE_SHARE 0.95

// In internal units.
typedef struct cg_readings {
    int sensor_count, time_count;
    const cg_pick *sensors; // [sensor_count] each with a scale of 1
    const int *times_s;     // [time_count] rising, from the study's time to its end
    const double *values;   // [time_count * sensor_count] NaN where there is none
} cg_readings;

// Why a reading is left out.
typedef unsigned char cg_reading_fault;
enum {
    CG_READING_SOUND,
    CG_READING_DROPOUT,
    CG_READING_STUCK,
    CG_READING_SPIKE,
    CG_READING_AT_ODDS,
    CG_READING_FAULTS
};

typedef struct cg_locate_request {
    cg_readings readings;
    int candidate_count;
    const int *candidates;      // [candidate_count] junctions
    double first_guess_cfs;     // of the leak's size
    cg_uncertainty uncertainty; // how wrong the model may be
    double noise_ft, noise_cfs; // of one reading; NaN estimates it for each sensor
    double bias_ft;             // of a pressure sensor, the same at every time
} cg_locate_request;

// NaN for a junction whose leak has no solution.
typedef struct cg_suspect {
    int node;
    double flow_cfs, flow_error_cfs; // the best fit, and its standard error
    double misfit;                   // the mean square of the whitened residual: about 1 or less for a good fit
    double explained;                // the share of the misfit without a leak that this leak removes
    double probability;              // given that exactly one of the candidates leaks
} cg_suspect;

typedef struct cg_location {
    cg_suspect *suspects;     // [candidate_count], the study's
    int best;                 // among them, or CG_NONE
    double plain_misfit;      // without a leak
    double significance;      // of the best leak, in standard errors
    double low_cfs, high_cfs; // the leak's size lies between these with CG_CREDIBLE_SHARE, wherever it is
    double error_scale;       // the model's errors as a multiple of those stated: 1 unless the readings demand more
    cg_reading_fault *faults; // [time_count * sensor_count], the study's
    int window_count, failed_count;
} cg_location;

// Afterwards the study is at its start again.
cg_status cg_locate_run(cg_study *study, const cg_locate_request *request, cg_location *out, cg_error *err);
