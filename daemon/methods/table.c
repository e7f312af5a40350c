#include "methods/table.h"

#include "rpc/service.h"

#include <assert.h>
#include <string.h>

extern const cg_method_spec cg_network_sensors_spec;
extern const cg_method_spec cg_info_spec, cg_cancel_spec, cg_release_spec, cg_status_spec, cg_metrics_spec,
    cg_doctor_spec, cg_matrix_load_spec, cg_matrix_update_spec, cg_matrix_batch_spec, cg_matrix_solve_spec,
    cg_network_solve_spec, cg_network_batch_spec, cg_network_leaks_spec, cg_network_montecarlo_spec,
    cg_network_fireflow_spec, cg_network_criticality_spec, cg_network_design_spec, cg_network_schedule_spec,
    cg_network_calibrate_spec, cg_network_load_spec, cg_fluid_simulate_spec, cg_track_frames_spec,
    cg_wavelet_transform_spec;
extern const cg_method_spec cg_simulation_open_spec, cg_simulation_step_spec, cg_simulation_reset_spec;
extern const cg_method_spec cg_memory_attach_spec, cg_memory_import_spec, cg_memory_detach_spec;

extern const cg_method_spec cg_network_edit_spec, cg_network_check_spec, cg_network_compare_spec,
    cg_network_shutdown_spec;

const cg_method cg_method_table[] = {
    {"info", cg_method_info, CG_METHOD_PLAIN, &cg_info_spec},
    {"cancel", cg_method_cancel, CG_METHOD_IMMEDIATE, &cg_cancel_spec},
    {"release", cg_method_release, CG_METHOD_IMMEDIATE, &cg_release_spec},
    {"status", cg_method_status, CG_METHOD_IMMEDIATE, &cg_status_spec},
    {"metrics", cg_method_metrics, CG_METHOD_IMMEDIATE, &cg_metrics_spec},
    {"doctor", cg_method_doctor, CG_METHOD_PLAIN, &cg_doctor_spec},
    {"memory.attach", cg_method_memory_attach, CG_METHOD_IMMEDIATE, &cg_memory_attach_spec},
    {"memory.import", cg_method_memory_import, CG_METHOD_PLAIN, &cg_memory_import_spec},
    {"memory.detach", cg_method_memory_detach, CG_METHOD_IMMEDIATE, &cg_memory_detach_spec},
    {"matrix.load", cg_method_matrix_load, CG_METHOD_PLAIN, &cg_matrix_load_spec},
    {"matrix.update", cg_method_matrix_update, CG_METHOD_PLAIN, &cg_matrix_update_spec},
    {"matrix.batch", cg_method_matrix_batch, CG_METHOD_SOLVE, &cg_matrix_batch_spec},
    {"matrix.solve", cg_method_matrix_solve, CG_METHOD_SOLVE, &cg_matrix_solve_spec},
    {"network.solve", cg_method_network_solve, CG_METHOD_SOLVE, &cg_network_solve_spec},
    {"network.batch", cg_method_network_batch, CG_METHOD_SOLVE, &cg_network_batch_spec},
    {"network.leaks", cg_method_network_leaks, CG_METHOD_SOLVE, &cg_network_leaks_spec},
    {"network.montecarlo", cg_method_network_montecarlo, CG_METHOD_SOLVE, &cg_network_montecarlo_spec},
    {"network.sensors", cg_method_network_sensors, CG_METHOD_SOLVE, &cg_network_sensors_spec},
    {"network.fireflow", cg_method_network_fireflow, CG_METHOD_SOLVE, &cg_network_fireflow_spec},
    {"network.criticality", cg_method_network_criticality, CG_METHOD_SOLVE, &cg_network_criticality_spec},
    {"network.check", cg_method_network_check, CG_METHOD_SOLVE, &cg_network_check_spec},
    {"network.compare", cg_method_network_compare, CG_METHOD_SOLVE, &cg_network_compare_spec},
    {"network.shutdown", cg_method_network_shutdown, CG_METHOD_SOLVE, &cg_network_shutdown_spec},
    {"network.edit", cg_method_network_edit, CG_METHOD_SOLVE, &cg_network_edit_spec},
    {"network.calibrate", cg_method_network_calibrate, CG_METHOD_SOLVE, &cg_network_calibrate_spec},
    {"network.design", cg_method_network_design, CG_METHOD_SOLVE, &cg_network_design_spec},
    {"network.schedule", cg_method_network_schedule, CG_METHOD_SOLVE, &cg_network_schedule_spec},
    {"network.load", cg_method_network_load, CG_METHOD_SOLVE, &cg_network_load_spec},
    {"simulation.open", cg_method_simulation_open, CG_METHOD_SOLVE, &cg_simulation_open_spec},
    {"simulation.step", cg_method_simulation_step, CG_METHOD_SOLVE, &cg_simulation_step_spec},
    {"simulation.reset", cg_method_simulation_reset, CG_METHOD_PLAIN, &cg_simulation_reset_spec},
    {"fluid.simulate", cg_method_fluid_simulate, CG_METHOD_SOLVE, &cg_fluid_simulate_spec},
    {"track.frames", cg_method_track_frames, CG_METHOD_SOLVE, &cg_track_frames_spec},
    {"wavelet.transform", cg_method_wavelet_transform, CG_METHOD_SOLVE, &cg_wavelet_transform_spec},
    {0},
};
static_assert(sizeof cg_method_table / sizeof *cg_method_table <= CG_MAX_METHODS, "each method has a tally");

const cg_method *cg_method_find(const char *name, size_t size)
{
    for (const cg_method *method = cg_method_table; method->name; method++)
        if (strlen(method->name) == size && memcmp(method->name, name, size) == 0)
            return method;
    return NULL;
}
