// A file that chooses some nodes or links: a table with a column of them, or just their IDs, one to a line.
#pragma once
#include "client/formats/input/tables/known_network.h"

typedef struct cg_id_list {
    const char *param, *plural; // such as "nodes" and "hydrants"
    const char *headings;       // as cg_find_column takes them
    bool has_links;
} cg_id_list;

bool cg_is_file_of_names(const char *text); // of an option that takes A,B or a file

// Writes the param, with each element once. After a failure client->blamed_path names the file.
cg_status cg_id_list_send(cg_client *client, const char *path, const cg_id_list *kind, cg_known_network *network,
                          cg_writer *params);
