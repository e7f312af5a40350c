// The methods that the daemon serves. A new one is a function declared here, a description in proto/methods/ and a row
// in table.c.
#pragma once
#include "rpc/call.h"

typedef enum cg_method_kind {
    CG_METHOD_PLAIN,     // waits its turn in the queue
    CG_METHOD_SOLVE,     // and its result gains "timing" and "warnings"
    CG_METHOD_IMMEDIATE, // like a plain one, but runs on the event loop, ahead of the queue, and must not block
} cg_method_kind;

typedef struct cg_method {
    const char *name;
    cg_status (*run)(cg_call *call, cg_error *err);
    cg_method_kind kind;
    const cg_method_spec *spec;
} cg_method;

extern const cg_method cg_method_table[]; // ends with a NULL name

const cg_method *cg_method_find(const char *name, size_t size); // NULL if there is none

cg_status cg_method_info(cg_call *call, cg_error *err);
cg_status cg_method_cancel(cg_call *call, cg_error *err);
cg_status cg_method_status(cg_call *call, cg_error *err);
cg_status cg_method_metrics(cg_call *call, cg_error *err);
cg_status cg_method_doctor(cg_call *call, cg_error *err);
cg_status cg_method_release(cg_call *call, cg_error *err);
cg_status cg_method_memory_attach(cg_call *call, cg_error *err);
cg_status cg_method_memory_import(cg_call *call, cg_error *err);
cg_status cg_method_memory_detach(cg_call *call, cg_error *err);
cg_status cg_method_network_load(cg_call *call, cg_error *err);
cg_status cg_method_network_edit(cg_call *call, cg_error *err);
cg_status cg_method_network_solve(cg_call *call, cg_error *err);
cg_status cg_method_network_batch(cg_call *call, cg_error *err);
cg_status cg_method_network_leaks(cg_call *call, cg_error *err);
cg_status cg_method_network_montecarlo(cg_call *call, cg_error *err);
cg_status cg_method_network_sensors(cg_call *call, cg_error *err);
cg_status cg_method_network_fireflow(cg_call *call, cg_error *err);
cg_status cg_method_network_calibrate(cg_call *call, cg_error *err);
cg_status cg_method_network_schedule(cg_call *call, cg_error *err);
cg_status cg_method_network_design(cg_call *call, cg_error *err);
cg_status cg_method_network_check(cg_call *call, cg_error *err);
cg_status cg_method_network_compare(cg_call *call, cg_error *err);
cg_status cg_method_network_shutdown(cg_call *call, cg_error *err);
cg_status cg_method_network_criticality(cg_call *call, cg_error *err);
cg_status cg_method_simulation_open(cg_call *call, cg_error *err);
cg_status cg_method_simulation_step(cg_call *call, cg_error *err);
cg_status cg_method_simulation_reset(cg_call *call, cg_error *err);
cg_status cg_method_fluid_simulate(cg_call *call, cg_error *err);
cg_status cg_method_matrix_load(cg_call *call, cg_error *err);
cg_status cg_method_matrix_solve(cg_call *call, cg_error *err);
cg_status cg_method_matrix_update(cg_call *call, cg_error *err);
cg_status cg_method_matrix_batch(cg_call *call, cg_error *err);
cg_status cg_method_track_frames(cg_call *call, cg_error *err);
cg_status cg_method_wavelet_transform(cg_call *call, cg_error *err);
