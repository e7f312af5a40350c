// The result of network.calibrate, for people.
#pragma once
#include "client/formats/study/results.h"

void cg_calibration_print_parameters(const cg_reply *reply);

typedef struct cg_figure {
    char text[32];
} cg_figure;

// To the digit that its error warrants.
cg_figure cg_figure_within(double value, double error);

// plots.c: observed against modelled, for each kind of sensor and then for each sensor over time.
cg_status cg_calibration_write_plots(const cg_study_table *table, FILE *stream, cg_error *err);
