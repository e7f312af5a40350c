// Cells of a CSV file that a spreadsheet will read as they are meant. The caller writes the commas.
#pragma once
#include <stdio.h>

// Quoted where need be. Text that starts like a formula gets a leading apostrophe, so that it is never run as one.
void cg_csv_write_text(FILE *stream, const char *text);

// Without losing a bit; NaN is an empty cell.
void cg_csv_write_number(FILE *stream, double value);
