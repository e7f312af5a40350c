// What a model without a leak may still get wrong, as vectors over the windows.
#pragma once
#include "water/study/leaks/whiten.h"
#include "water/study/leaks/windows.h"

typedef struct cg_model_error {
    // [entry_count^2] from what is always somewhat wrong: demands, roughness and the sensors' zeros.
    double *covariance;

    // Upsets are mostly absent but may be large: in one window, a pump that runs when the model's does not, a tank
    // that gains water from nowhere, or a change in everyone's demand.
    int upset_count;
    double *upsets; // [upset_count * entry_count] each of one standard deviation
} cg_model_error;

// Moves the study through the windows and solves them, with the links that follow levels and pressures held as they
// then are. With `has_leak`, the base scenario's last edit is a leak, which moves the tanks and those links but is left
// out of the windows. Takes the study's progress on to shift->progress.
cg_status cg_model_error_find(cg_study *study, const cg_locate_request *request, bool has_leak, cg_windows *windows,
                              const cg_shift *shift, cg_model_error *out, cg_error *err);
