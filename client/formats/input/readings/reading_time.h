// The time of a sensor's reading, as loggers, historians and spreadsheets write it.
#pragma once
#include <stdbool.h>

// Seconds in the heading's unit: 3600 for "hours" or "time (h)", and NaN for a heading that has none, such as "time".
// Returns 0 if it does not head times.
double cg_time_heading_s(const char *heading);

typedef enum cg_date_order { CG_DAY_FIRST, CG_MONTH_FIRST, CG_YEAR_FIRST, CG_DATE_ORDER_COUNT } cg_date_order;

typedef struct cg_timestamp {
    double times_s[CG_DATE_ORDER_COUNT]; // from 1970 on its own clock, if read in each order; NaN where it cannot be
    double offset_s;                     // of that clock from UTC; NaN if it is not stated
    bool has_clock;                      // a time of day follows the date
} cg_timestamp;

// Reads 2024-03-01, 3/1/2024, 01.03.24, 1 Mar 2024 and the like, and any time of day and offset that follow.
bool cg_timestamp_parse(const char *text, cg_timestamp *out);

bool cg_clock_parse(const char *text, double *time_s);       // "18:30", "18:30:15.250" or "6:30 PM", from midnight
bool cg_twelve_hour_parse(const char *text, double *time_s); // only the last of those
