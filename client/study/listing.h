// A CSV file of which a study wants two columns, found by their headings in any order and letter case.
#pragma once
#include "client/client.h"
#include "client/csv_reader.h"

typedef struct cg_listing {
    const char *headings[2]; // for each column, the accepted headings separated by spaces; the first is the usual one
    // Takes the two cells of a row, neither of which is empty. A failure gets the row's line.
    cg_status (*take)(void *context, cg_csv_reader *csv, const char *first, const char *second, cg_error *err);
    void *context;
} cg_listing;

// Fails if the file has no rows. After a failure client->blamed_path names the file.
cg_status cg_listing_read(cg_client *client, const char *path, const cg_listing *listing);
