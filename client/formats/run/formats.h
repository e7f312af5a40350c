// The forms in which cgctl gives a network's results. Write errors are left in the stream for its owner to find.
#pragma once
#include "client/formats/run/results.h"

// `source` is the path of the network's file.
typedef cg_status cg_results_writer(cg_results *results, const char *source, FILE *stream, cg_error *err);

cg_results_writer cg_results_write_json; // as the daemon gives it without a stream
cg_results_writer cg_results_write_csv;
cg_results_writer cg_results_write_rpt;  // after cg_results_reduce, as is the next
cg_results_writer cg_results_write_out;  // needs every field and the network's topology and values
cg_results_writer cg_results_write_html; // needs CG_MAP_INCLUDE, as does the next
cg_results_writer cg_results_write_geojson;

// The end of the text report: a table of nodes and one of links at each time.
cg_status cg_results_write_tables(cg_results *results, FILE *stream, cg_error *err);

// The lines that say what the network is and how it fared, each passed to `print` with its label.
typedef void cg_row_printer(void *context, const char *label, const char *text);
void cg_network_summarise(const cJSON *result, cg_row_printer *print, void *context);

typedef struct cg_effort {
    char text[128];
} cg_effort;

cg_effort cg_network_effort(const cJSON *result); // "in 86 trials over 24:00 (27 steps)"
