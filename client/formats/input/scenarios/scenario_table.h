// A CSV file of scenarios, as the columns and rows of network.batch's `table`.
#pragma once
#include "client/formats/input/tables/csv_reader.h"
#include "client/formats/input/tables/known_network.h"

// Zeroed to begin with, and not moved once it is open.
typedef struct cg_scenario_table {
    cg_csv_reader csv; // its current row is the next scenario
    cg_known_network network;
    cg_writer names;                    // the list of the columns that the daemon is sent
    struct cg_scenario_column *columns; // [csv.header.cell_count]
    size_t row_count;                   // taken so far
    bool has_unnamed_row, has_passed_total;
    const char *quality_type; // of a row that gives none, if it is not the file's; borrowed, and kept by closing
    int trace_column;         // or -1
    bool has_quality;         // a column changes water quality
} cg_scenario_table;

// Reads the header, given the line that was last read. `description` is the network's, and may be NULL.
cg_status cg_scenario_table_open(cg_scenario_table *table, cg_line_reader *lines, cg_span first_line,
                                 const cJSON *description, cg_error *err);
void cg_scenario_table_close(cg_scenario_table *table);

// Writes the current row as a list. *id is its name or NULL, and lasts until the next row.
cg_status cg_scenario_table_write_row(cg_scenario_table *table, cg_writer *rows, const char **id, cg_error *err);
