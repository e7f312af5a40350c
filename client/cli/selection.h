// The options that choose what a network job reports, as members of its `report`.
#pragma once
#include "client/cli/client.h"

// Whether any of --nodes, --links, --fields and --times was given.
bool cg_selection_given(const cg_arguments *arguments);

// Writes those that were, into the open object.
cg_status cg_selection_write(const cg_arguments *arguments, cg_writer *writer, cg_error *err);

// A list separated by commas, as a list of strings under `key`. The words "all" and "none" stand for everything and
// for an empty list; an ID spelt like them is given with a trailing comma.
void cg_write_name_list(cg_writer *writer, const char *key, const char *list);
