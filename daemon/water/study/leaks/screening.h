// Finds the readings that cannot be the network's doing. A leak shifts a sensor for hours and
// moves the times at which pumps switch, so neither a lasting shift nor a value that the model has at another time
// counts against a reading.
#pragma once
#include "water/study/leaks/locate.h"
#include "water/study/leaks/whiten.h"

typedef struct cg_screening {
    const cg_model *model;
    const cg_readings *readings;
    const double *simulated;  // [time_count * sensor_count] NaN where the model has no value
    double demand_cfs;        // in all: the scale of flows
    double *scratch;          // [CG_SCREENING_SCRATCH * time_count]
    cg_reading_fault *faults; // [time_count * sensor_count]
} cg_screening;

enum { CG_SCREENING_SCRATCH = 4 };

// Fills `faults`, which starts zeroed. Fails only as the poll does.
cg_status cg_screen_readings(const cg_screening *screening, const cg_shift *shift, cg_error *err);

double cg_median(double *values, int count); // sorts them; the upper one of an even count, which is at least 1
