// Writes a scenario into the file that a model was read from. Thread-safe.
//
// Only the lines that the scenario affects change, and EPANET gives the scenario's answer for the result. Timed changes
// become controls or patterns. Time and memory are in proportion to the file and the edits.
#pragma once
#include "base/task.h"
#include "proto/bytes.h"
#include "water/scenario/scenario.h"

// Appends the file to `out`, which the caller frees, also on failure. `scenarios` may be NULL, for no change. What a
// file cannot say fails with CG_ERR_INPUT, naming the field and the element.
cg_status cg_document_write(const cg_model *model, const cg_scenarios *scenarios, int scenario, cg_task *task,
                            cg_bytes *out, cg_error *err);
