// Writes what the observers found over a whole run.
#pragma once
#include "rpc/call.h"
#include "water/report/observed_run.h"

// "summary", "checks", "flow_balance", and where they apply "energy" and "mass_balance".
void cg_network_write_findings(cg_writer *writer, const cg_observed_run *simulation);

// Each adds to the call's warnings: the model's notices alone, or with them those of a run.
void cg_network_warn_notices(cg_call *call, const cg_model *model);
void cg_network_warn_run(cg_call *call, const cg_model *model, cg_warnings *warnings);

// Warns of results that are far from balancing at a junction, or from the law of a link.
void cg_network_warn_checks(cg_call *call, const cg_model *model, const cg_findings *findings, double outflow_cfs,
                            bool converged);
void cg_network_warn_imbalance(cg_call *call, const cg_observed_run *simulation); // likewise, of a whole run
