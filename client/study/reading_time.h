// The time of a sensor's reading, as loggers and spreadsheets write it.
#pragma once
#include <stdbool.h>

// Seconds in the heading's unit: 3600 for "hours" or "time (h)". Returns 0 if it does not head times.
double cg_time_heading_s(const char *heading);

// Reads "2024-03-01 18:30", with optional seconds, T and Z, as seconds from 1970 on the same clock.
bool cg_date_parse(const char *text, double *time_s);
