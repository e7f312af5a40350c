// Tells a network from a matrix, by what the file starts with and failing that by its name.
#pragma once
#include "client/formats/input/input.h"

typedef enum cg_file_kind { CG_FILE_UNKNOWN, CG_FILE_NETWORK, CG_FILE_MATRIX } cg_file_kind;

cg_file_kind cg_file_kind_of(const cg_input *input);
