// A vector that was saved from a spreadsheet: a column of numbers under a heading, perhaps beside a column of labels.
#pragma once
#include "client/formats/input/input.h"
#include "proto/writer.h"

// Writes the file as the param `key`. Such a table goes as a plain column, each value on the line that it had. Any
// other file goes as it is, for the daemon to read or to refuse.
cg_status cg_vector_file_write(cg_writer *params, const char *key, const cg_input *input, cg_error *err);
