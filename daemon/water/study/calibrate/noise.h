// How far off a run is, when nobody has said how good each sensor is. `modelled` has the first `count` readings.
//
// A sensor's noise is estimated from its own residuals, as if it also had a few readings like those of its kind. So one
// that is read once, as in a hydrant test, takes the noise of its kind.
#pragma once
#include "water/study/calibrate/readings.h"

enum { CG_NOISE_SCRATCH = 3 }; // doubles for each gauge

// The negative logarithm of the likelihood, for errors that follow Laplace's law at whatever scale suits each gauge
// best, less that at their usual noise. It needs no estimate of the noise, so any two runs can be compared by it.
double cg_unlikeliness(const cg_reading_set *set, const double *modelled, int count, double *scratch);

// The same for people: the mean error of a typical gauge, as a multiple of its usual noise.
double cg_misfit(double unlikeliness, int count);

// Sets the noise of the gauges that have none stated, by maximum likelihood under Student's t.
void cg_estimate_noise(cg_reading_set *set, const double *modelled, int count, double *scratch);

// Under Student's t at the gauges' noise: the negative logarithm of the likelihood, and the weight w that makes
// w (modelled - value) its derivative by one reading. A reading that the run lacks is far off, and has no weight.
double cg_loss(const cg_reading_set *set, const double *modelled, int count);
double cg_reading_weight(const cg_reading_set *set, int reading, double modelled);
bool cg_is_outlier(const cg_reading_set *set, int reading, double modelled);

// For each gauge, what its weights are worth as information. That is less where its residuals go on from one reading to
// the next, as a model's own errors do.
void cg_worth_of_weights(const cg_reading_set *set, const double *modelled, int count, double *scratch, double *worth);
