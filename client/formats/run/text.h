// A run in words and aligned tables, for the terminal and the text report.
#pragma once
#include "client/formats/run/results.h"

// The end of the text report: a table of nodes and one of links at each time.
cg_status cg_results_write_tables(cg_results *results, FILE *stream, cg_error *err);

// The lines that say what the network is and how it fared, each passed to `print` with its label.
typedef void cg_row_printer(void *context, const char *label, const char *text);
void cg_network_summarise(const cJSON *result, cg_row_printer *print, void *context);

typedef struct cg_effort {
    char text[128];
} cg_effort;

cg_effort cg_network_effort(const cJSON *result); // "in 86 trials over 24:00 (27 steps)"
