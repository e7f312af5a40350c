// The times in a table of readings. What a cell such as 01/03/2024 or 45352.5 means is settled by all of them together.
#pragma once
#include "client/formats/input/readings/reading_time.h"
#include "client/formats/input/tables/csv_reader.h"

// Zeroed but for the first three.
typedef struct cg_time_column {
    cg_csv_reader *csv;     // borrowed
    const char *date_order; // "dmy", "mdy" or "ymd"; NULL to find it
    bool has_row_for_each_time;

    int columns[2];    // the second is -1 unless the date and the time of day may be apart
    double units_s[2]; // as cg_time_heading_s gives them
    cg_bytes rows;
    char doubtful[48]; // the first date that can be read in two ways
    int doubtful_line;
    bool has_dates; // once settled: the times count from a midnight, not from the start of the simulation
} cg_time_column;

bool cg_time_column_find(cg_time_column *times, const cg_row *header); // false if there is none
bool cg_time_column_has(const cg_time_column *times, size_t column);
bool cg_time_column_is_readable(const cg_time_column *times);       // in the current row
cg_status cg_time_column_add(cg_time_column *times, cg_error *err); // the current row's
size_t cg_time_column_count(const cg_time_column *times);

// After the last row. Then each row's time is in whole seconds.
cg_status cg_time_column_settle(cg_time_column *times, cg_error *err);
double cg_time_column_at_s(const cg_time_column *times, size_t row);
