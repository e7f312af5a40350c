// The reader of EPANET .inp files. Thread-safe.
//
// Time and memory are linear in the size of the file: arrays are sized from line counts and claimed from the job's
// memory budget, and ID tables use a randomly seeded hash.
#pragma once
#include "base/task.h"
#include "water/model/model.h"

enum { CG_INP_MAX_ERRORS = 20 };

typedef struct cg_inp_errors {
    int count; // listed, in line order
    int total; // found
    cg_error list[CG_INP_MAX_ERRORS];
} cg_inp_errors;

// Reads a file's bytes, in any encoding that EPANET users save. The caller releases the model with
// cg_model_destroy. On CG_ERR_INPUT, `errors` lists the faults and err repeats the first.
cg_status cg_inp_read(const void *bytes, size_t size_bytes, cg_task *task, cg_model **out, cg_inp_errors *errors,
                      cg_error *err);
