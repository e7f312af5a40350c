// The matrices in a request's params.
#pragma once
#include "linalg/resident.h"
#include "proto/text.h"
#include "rpc/call.h"

typedef struct cg_loaded_matrix cg_loaded_matrix; // shared between jobs; alive until the method returns

// The field "matrix", in any of its forms. Content that the daemon has seen before is not read again.
cg_status cg_matrix_param(cg_call *call, cg_loaded_matrix **out, cg_error *err);

// A new model: the pattern of the one that the field "handle" names, with the values in the field "data". It inherits
// the old one's analysis as cg_resident_bequeath says.
cg_status cg_matrix_revise(cg_call *call, bool retire, cg_loaded_matrix **out, bool *reused, cg_error *err);

cg_resident *cg_loaded_resident(const cg_loaded_matrix *loaded);
void cg_matrix_describe(cg_writer *result, const cg_matrix *matrix); // n, entries and storage

// The fields "n", "indptr" and "indices" of compressed rows.
typedef struct cg_pattern {
    int n;
    cg_ints indptr, indices;
} cg_pattern;
cg_status cg_pattern_read(const cg_params *params, cg_pattern *out, cg_error *err);
cg_status cg_pattern_check_starts(const cg_params *params, const cg_pattern *pattern, cg_error *err); // only indptr
cg_status cg_pattern_check(const cg_params *params, const cg_pattern *pattern, cg_error *err);

// Unzips and decodes a file. The caller releases the text.
cg_status cg_matrix_open_text(const cg_params *params, const char *name, cg_file file, cg_text *text, cg_error *err);
cg_status cg_matrix_blame(const char *field, cg_status status, cg_error *err); // names the field in an input error
