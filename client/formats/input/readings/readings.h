// The sensors of a leak study, and a CSV file of what they read.
#pragma once
#include "client/formats/input/tables/known_network.h"

enum { CG_NO_SENSOR = -1 };

typedef struct cg_reading {
    double time_s, value;
    int sensor, line;
} cg_reading;

// Zeroed to begin with. The caller may set the first two, and the log then owns the network.
typedef struct cg_sensor_log {
    cg_known_network network;
    const char *date_order;      // "dmy", "mdy" or "ymd"; NULL to find it
    cg_bytes names, name_starts; // each name with a NUL, and the size_t at which each begins
    bool is_closed;              // to names that the file adds
    cg_bytes readings;           // of cg_reading, in order of time
    bool has_dates;
} cg_sensor_log;

// Takes the sensors from a list separated by commas, or from the file of that name.
cg_status cg_sensor_log_choose(cg_sensor_log *log, const char *list, cg_error *err);

// Reads those sensors, or without a choice all in the file. A failure has its line.
cg_status cg_sensor_log_read(cg_sensor_log *log, const char *path, cg_error *err);

// Writes `sensors`, and `observed` if a file was read.
cg_status cg_sensor_log_write(const cg_sensor_log *log, cg_writer *params, cg_error *err);
void cg_sensor_log_free(cg_sensor_log *log);

// After an input error: without --sensors, their names came from the file of --observed.
void cg_sensor_log_blame(cg_client *client);

// For the reader of that file.

typedef struct cg_sensor_name {
    char text[640]; // with the ID as the network spells it
    bool is_known;  // to be a node or a link
    cg_measure measure;
} cg_sensor_name;

// An ID, alone or after pressure:, head:, level: or flow:. With `is_flow`, a link wins over a node of the same ID.
cg_sensor_name cg_sensor_name_read(cg_known_network *network, const char *text, bool is_flow);

// Adds the name if it is new. *sensor is CG_NO_SENSOR for one that was not chosen.
cg_status cg_sensor_log_find(cg_sensor_log *log, const char *name, int *sensor, cg_error *err);
int cg_sensor_log_count(const cg_sensor_log *log);
const char *cg_sensor_log_name(const cg_sensor_log *log, int sensor);
