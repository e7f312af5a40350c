// A CSV file whose columns, found by their headings in any order and letter case, are sent as lists.
#pragma once
#include "client/formats/input/tables/known_network.h"

typedef enum cg_cell_kind { CG_CELL_NUMBER, CG_CELL_NODE, CG_CELL_TIME, CG_CELL_TEXT, CG_CELL_FIELD } cg_cell_kind;

enum { CG_MOST_WANTED_COLUMNS = 6 };

typedef struct cg_wanted_column {
    const char *name;     // of its list
    const char *headings; // as cg_find_column takes them, the usual one first
    cg_cell_kind kind;    // a time is H:MM, 6:30 PM, a span from one of those, or a number; it is sent as seconds
    cg_measure measure;   // of a number: a unit in the heading is converted to the network's
    bool is_per_measure;  // the number is a price, and its unit may end in "/ft" or the like
    bool is_time_of_day;  // and not since the start of the run, for which AM and PM need a start at midnight
    bool is_per_kwh;      // the number is a price of energy, which its heading may give for a MWh
    bool is_optional;     // and so is each of its cells
} cg_wanted_column;

// Writes a list for each column that the file has, into the writer's open object. `columns` ends with a NULL name.
// Fails if the file has no rows, or an ID that the network lacks; client->blamed_path then names the file.
cg_status cg_columns_send(cg_client *client, const char *path, const cg_wanted_column *columns,
                          cg_known_network *network, cg_writer *params);
