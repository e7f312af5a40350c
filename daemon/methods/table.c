#include "methods/table.h"

#include "methods/study/uncertainty.h"
#include "rpc/service.h"

#include <assert.h>
#include <string.h>

const cg_method cg_method_table[] = {
    {"info", cg_method_info, CG_METHOD_PLAIN, "wait"},
    {"cancel", cg_method_cancel, CG_METHOD_IMMEDIATE, "id job"},
    {"release", cg_method_release, CG_METHOD_IMMEDIATE, "handle"},
    {"status", cg_method_status, CG_METHOD_IMMEDIATE, ""},
    {"metrics", cg_method_metrics, CG_METHOD_IMMEDIATE, ""},
    {"doctor", cg_method_doctor, CG_METHOD_PLAIN, ""},
    {"matrix.load", cg_method_matrix_load, CG_METHOD_PLAIN, "matrix temporary"},
    {"matrix.update", cg_method_matrix_update, CG_METHOD_PLAIN, "handle data keep temporary"},
    {"matrix.batch", cg_method_matrix_batch, CG_METHOD_SOLVE, "matrix b tolerance"},
    {"matrix.solve", cg_method_matrix_solve, CG_METHOD_SOLVE,
     "matrix b x0 tolerance max_iterations method preconditioner summary"},
    {"network.solve", cg_method_network_solve, CG_METHOD_SOLVE,
     "inp handle duration method quality report include scenario start_state corrected"},
    {"network.batch", cg_method_network_batch, CG_METHOD_SOLVE,
     "inp handle scenarios table scenario duration start_state quality report check cold corrected keep_going"},
    {"network.leaks", cg_method_network_leaks, CG_METHOD_SOLVE,
     CG_STUDY_PARAMS "corrected sensors nodes size accuracy observed noise flow_noise bias " CG_UNCERTAINTY_PARAMS},
    {"network.montecarlo", cg_method_network_montecarlo, CG_METHOD_SOLVE,
     CG_STUDY_PARAMS
     "corrected duration nodes samples first_sample min_pressure percentiles accuracy keep " CG_UNCERTAINTY_PARAMS},
    {"network.fireflow", cg_method_network_fireflow, CG_METHOD_SOLVE,
     CG_STUDY_PARAMS "corrected nodes min_pressure max_flow max_velocity required shard"},
    {"network.criticality", cg_method_network_criticality, CG_METHOD_SOLVE,
     CG_STUDY_PARAMS "corrected links min_pressure duration valves shard"},
    {"network.load", cg_method_network_load, CG_METHOD_SOLVE, "inp handle include temporary"},
    {"fluid.simulate", cg_method_fluid_simulate, CG_METHOD_SOLVE,
     "scene cells reynolds duration steady steps frames fields courant time_step tolerance"},
    {"track.frames", cg_method_track_frames, CG_METHOD_SOLVE,
     "frames handle keep temporary region max_features block search levels threshold max_error"},
    {"wavelet.transform", cg_method_wavelet_transform, CG_METHOD_SOLVE,
     "image coefficients filter levels bits tile_width tile_height colour_transform"},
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
