// A CSV file of which a study wants two columns, found by their headings in any order and letter case.
#pragma once
#include "client/cli/client.h"
#include "client/formats/input/tables/csv_reader.h"
#include "client/formats/input/tables/known_network.h"

typedef struct cg_listing {
    const char *headings[2]; // for each column, the headings that cg_find_column takes, the usual one first
    // Takes the two cells of a row, neither of which is empty. A failure gets the row's line.
    cg_status (*take)(void *context, cg_csv_reader *csv, const char *first, const char *second, cg_error *err);
    void *context;
    // Both are NULL unless the columns hold nodes and flows. The factor, from the flows' unit to the network's, is set
    // before each row is taken.
    cg_known_network *network;
    double *flow_factor;
} cg_listing;

// Fails if the file has no rows. After a failure client->blamed_path names the file.
cg_status cg_listing_read(cg_client *client, const char *path, const cg_listing *listing);
