// A file of scenarios, JSON lines or CSV, cut into parts that each fit one request.
#pragma once
#include "client/formats/input/scenarios/scenario_table.h"
#include "proto/writer.h"

#include <stdio.h>

typedef struct cg_part_entry {
    size_t id_start; // in the part's `ids`
    size_t line;
} cg_part_entry;

// Zeroed, it is empty.
typedef struct cg_part {
    cg_writer list;   // the scenarios, or the rows of the table
    cg_bytes ids;     // each with a NUL, after a letter: 's' for a string, 'n' for a number
    cg_bytes entries; // of cg_part_entry
} cg_part;

size_t cg_part_count(const cg_part *part);
int cg_part_line(const cg_part *part, size_t row);
const char *cg_part_id(const cg_part *part, size_t row, bool *is_number); // is_number may be NULL
void cg_part_free(cg_part *part);

// Replaces the part by one that has only IDs, from another's `ids`. Returns false if they are malformed or memory
// fails.
bool cg_part_from_ids(cg_part *part, const char *ids, size_t size_bytes);

// Each returns false if the spool or the memory fails.
bool cg_part_save(const cg_part *part, FILE *spool);
bool cg_part_load(cg_part *part, FILE *spool);

// Zeroed but for `network`, and perhaps `table.quality_type`.
typedef struct cg_scenario_reader {
    const cJSON *network; // the result of network.load, for its units and IDs; borrowed
    cg_line_reader lines;
    cg_span line; // the next scenario of a file of JSON lines
    bool is_table, has_ended;
    size_t count; // of the scenarios so far, which numbers those that have no ID
    size_t stop;  // a part ends when `count` reaches it, and the source with it; 0 for none

    cg_scenario_table table;
} cg_scenario_reader;

cg_status cg_scenario_reader_open(cg_scenario_reader *source, const char *path, cg_error *err);
void cg_scenario_reader_close(cg_scenario_reader *source); // accepts a zeroed or failed one

// Replaces the part by the next scenarios: at least one, and no more once their text has passed `size_bytes`.
cg_status cg_scenario_reader_read(cg_scenario_reader *source, size_t size_bytes, cg_part *part, cg_error *err);

// False of a table without a column of water quality.
bool cg_scenario_reader_may_change_quality(const cg_scenario_reader *source);

// Narrows a source to the scenarios of a shard: it reads on to the end to count them all, and then starts again.
cg_status cg_scenario_reader_narrow(cg_scenario_reader *source, int index, int count, size_t *total, cg_error *err);

// As "scenarios" or "table".
void cg_scenario_reader_write(const cg_scenario_reader *source, const cg_part *part, cg_writer *params);

// If the daemon's error is about this part, gives it the line in the file and returns true.
bool cg_scenario_reader_locate(const cg_scenario_reader *source, const cg_part *part, cg_error *err);
