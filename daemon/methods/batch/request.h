// A network.batch request, read and checked. Its memory is the call's.
#pragma once
#include "methods/network/params.h"
#include "methods/scenario/scenario.h"
#include "water/scenario/quality_edits.h"
#include "water/simulation/batch.h"

typedef struct cg_batch_request {
    const cg_network *network;
    const cg_model *model;
    cg_scenario_set set;
    cg_quality_survey survey;       // of that set
    cg_run_options run;             // the times, for a single run of one scenario
    cg_batch_options options;       // all but the backend
    cg_selection selection;         // its times_s is never NULL
    int first_pick[CG_FIELD_COUNT]; // where each selected field begins among the picks
    double threshold;               // in the file's unit of pressure
    bool shares_hydraulics;         // then the fields of water quality are among the picks
    bool wants_node_pressure, is_single_precision, only_checks;
} cg_batch_request;

cg_status cg_batch_request_read(cg_call *call, cg_batch_request *out, cg_error *err);

// Answers a request with `survey`. It reads only the scenarios, since the rest may rely on those of another part.
cg_status cg_batch_survey(cg_call *call, cg_error *err);

// Reads the rest of `report` alone, for a request that has its network and times.
cg_status cg_batch_report_param(cg_call *call, const cg_params *report, cg_batch_request *request, cg_error *err);

cg_status cg_batch_check_shared(const cg_params *params, const cg_batch_request *request, cg_error *err);

// Reads `observed` from `report` into the options.
cg_status cg_batch_observed_param(const cg_params *report, cg_batch_request *request, cg_error *err);

// Likewise `gradient`, `weights` and `jacobian`, once the rest is read. The second names the rows of a Jacobian.
cg_status cg_batch_derivatives_param(const cg_params *report, cg_batch_request *request, cg_error *err);
void cg_batch_write_sensors(cg_writer *writer, const cg_batch_request *request);
