// The params that every network method shares. Whatever is returned lasts until the method returns.
#pragma once
#include "rpc/call.h"
#include "water/report/fields.h"
#include "water/simulation/run.h"

// The network in `inp`, read and analysed unless it is cached, or the one behind `handle`; with whatever the
// `scenario` adds to it and removes from it.
cg_status cg_network_param(cg_call *call, const cg_network **out, cg_error *err);
// Also gives the network as it was before those.
cg_status cg_network_and_file_param(cg_call *call, const cg_network **out, const cg_network **of_file, cg_error *err);

// The file's times under `duration`, the `method`, and the GPU if `backend` asks for it or the network suits it.
cg_status cg_network_run_param(cg_call *call, const cg_network *network, cg_run_options *out, cg_error *err);

// The element with this ID. Otherwise fails on the field `name`, suggesting the ID that was probably meant.
cg_status cg_network_find(const cg_params *params, const char *name, const cg_model *model, cg_name_space space,
                          const char *id, int *out, cg_error *err);

// The list of IDs in the field `name`, in its order; all the nodes or links when the field is absent or "all".
cg_status cg_network_elements_param(const cg_params *params, const char *name, const cg_model *model,
                                    cg_name_space space, cg_elements *out, cg_error *err);

// What `report` selects.
typedef struct cg_selection {
    cg_elements elements[2];     // by CG_NODES and CG_LINKS; none when no field of theirs is selected
    bool fields[CG_FIELD_COUNT]; // false when none of its elements is
    int time_count;              // if the run reaches its duration
    const int *times_s;          // [time_count] rising; NULL for every report time
} cg_selection;

// Reads nodes, links, fields and times from `report`. It is the caller who refuses any other field.
cg_status cg_selection_param(const cg_params *report, const cg_model *model, const cg_run_options *run,
                             bool has_quality, cg_selection *out, cg_error *err);
