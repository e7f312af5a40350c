// Numbers in cells, with either decimal mark and with thousands grouped by points, commas, apostrophes or spaces.
#pragma once
#include "client/formats/input/tables/rows.h"

// What numbers say of a point or a comma.
typedef struct cg_mark {
    bool is_decimal;   // in some number it can be nothing else
    bool groups;       // likewise, as in 1,234.5 or 1,234,567
    int doubtful_line; // of the first number, such as 1,500, where it might be either; or 0
    char doubtful[16];
} cg_mark;

// Zeroed to begin with.
typedef struct cg_number_style {
    cg_mark marks[2];   // the point, then the comma
    char grouping_mark; // the one that is taken to group thousands where it might be either; or NUL
} cg_number_style;

// Reads a cell, and adds to `style` what it shows.
bool cg_cell_number(cg_number_style *style, const char *cell, int line, double *value);
bool cg_cell_is_number(const char *cell);

// The `grouping_mark` that a sample of the file suggests.
char cg_number_style_grouping(const cg_number_style *sample, char delimiter);

// Fails if all the numbers that were read leave one of them in doubt.
cg_status cg_number_style_check(const cg_number_style *style, char delimiter, cg_error *err);
