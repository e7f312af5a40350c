// The sensors of a leak study, and a CSV file of what they read.
#pragma once
#include "proto/writer.h"

// Zeroed to begin with.
typedef struct cg_sensor_log {
    cg_bytes names, name_starts; // each name with a NUL, and the size_t at which each begins
    bool is_closed;              // to names that the file adds
    cg_bytes readings;
    bool has_dates;
} cg_sensor_log;

// Takes the sensors from a list separated by commas, or from the file of that name.
cg_status cg_sensor_log_choose(cg_sensor_log *log, const char *list, cg_error *err);

// Reads those sensors, or without a choice all in the file. A failure has its line.
cg_status cg_sensor_log_read(cg_sensor_log *log, const char *path, cg_error *err);

// Writes `sensors`, and `observed` if a file was read.
cg_status cg_sensor_log_write(const cg_sensor_log *log, cg_writer *params, cg_error *err);
void cg_sensor_log_free(cg_sensor_log *log);
