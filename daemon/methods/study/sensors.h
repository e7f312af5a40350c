// The `sensors` of a leak study and what they `observed`. Whatever is returned lasts until the method returns.
#pragma once
#include "methods/study/study.h"
#include "water/study/leaks/locate.h"

typedef struct cg_sensor {
    const char *name, *unit; // in full, such as "pressure:J7"
    double scale;            // the file's units per internal unit
} cg_sensor;

typedef struct cg_sensors {
    int count;
    cg_sensor *each; // [count]
    cg_pick *picks;  // [count] in internal units
} cg_sensors;

cg_status cg_sensors_param(const cg_params *params, const cg_model *model, cg_sensors *out, cg_error *err);

// Also sets the study's time and duration to those of the readings.
cg_status cg_readings_param(const cg_params *params, const cg_sensors *sensors, cg_study_request *study,
                            cg_readings *out, cg_error *err);
