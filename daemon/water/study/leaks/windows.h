// Readings as a short vector: each sensor's mean residual against the leak-free model in each window of time, over
// its standard error. The network is then solved once in each window, and such responses become vectors of that kind.
#pragma once
#include "water/study/leaks/locate.h"

enum { CG_MAX_ENTRIES = CG_MAX_SENSORS };

typedef struct cg_window {
    int first, end;       // of the readings' times
    int time_s, length_s; // when it is solved, and how long until the next begins

    // The study at that time.
    cg_scenarios base;
    const double *state, *pressure_ft;
    double *picked;   // [pick_count]
    double *per_foot; // [tank_count * pick_count] what a rise in each tank does
} cg_window;

typedef struct cg_windows {
    const cg_model *model;
    int count, sensor_count, tank_count;
    cg_window *each; // [count]

    int pick_count;
    cg_pick *picks; // the sensors, then the inflow of each tank that is not a reservoir

    int entry_count, used_count; // sensors times windows, and those of them with a reading
    double *weights;             // [entry_count] 0 where there is none
    double *residual;            // [entry_count]

    cg_reading_fault *faults; // [time_count * sensor_count]
    int *odd_readings; // [entry_count] in `faults`: the one that differs plainly from those around it, or CG_NONE
} cg_windows;

// Simulates the study's duration and compares it with the readings that pass screening. The windows are left unsolved.
cg_status cg_windows_make(cg_study *study, const cg_locate_request *request, cg_windows *out, cg_error *err);

// The tank behind the i-th inflow.
const cg_tank *cg_windows_tank(const cg_windows *windows, int i);

// Turns changes[count * pick_count], each found with the tanks at their usual levels, into vector[entry_count], with
// the levels drifting as the inflows make them. Returns false if a value that is needed is NaN.
bool cg_windows_fold(const cg_windows *windows, const double *changes, double *vector);
