// The water quality of a single run: the stage (shaders/water/quality/stage.h) on the calling thread, fed instant by
// instant from either backend's flows. Used by one thread at a time.
#pragma once
#include "water/quality/summary.h"
#include "water/report/quirks.h"
#include "water/simulation/run.h"

typedef struct cg_quality cg_quality;

// In the file's mass unit; for age and trace, in the quality unit times litres.
typedef struct cg_mass_balance {
    double initial, inflow, outflow, reacted, final, ratio;
    double bulk_per_h, wall_per_h, tank_per_h, source_per_h; // the four means of EPANET's binary output
} cg_mass_balance;

// `edited` is the model as the run's scenario has it at the start. Unless that is `corrected`, EPANET's faults are
// kept, and noted in `quirks`. The edited model, the log, the task and the scenario's cells are borrowed.
cg_status cg_quality_create(const cg_model *model, const cg_model *edited, const cg_run_options *run,
                            const cg_quality_criteria *criteria, cg_quirk_log *quirks, cg_task *task, cg_quality **out,
                            cg_error *err);
void cg_quality_destroy(cg_quality *quality); // accepts NULL

// Call with every instant in turn. Moves the water from the instant before to this one, with the flows kept from
// that one; the first call fills the pipes and tanks. Fails with CG_ERR_CANCELLED, CG_ERR_LIMIT or CG_ERR_MEMORY,
// and is then not to be called again.
cg_status cg_quality_advance(cg_quality *quality, const cg_instant *instant, cg_error *err);

// At the latest instant, in the file's units.
void cg_quality_values(const cg_quality *quality, cg_field field, const int *elements, int count, double *out);
cg_mass_balance cg_quality_balance(const cg_quality *quality);

// The rest are for after the last instant.
cg_quality_summary cg_quality_sum_up(const cg_quality *quality);
const cg_saved_water *cg_quality_end_water(const cg_quality *quality); // of a run that wants its end state

// A FIFO or LIFO tank, as a node, that EPANET would spill at other times, because it asks whether the tank is full at
// the end of the run and not at the time. CG_NONE when there is none.
int cg_quality_departed_tank(const cg_quality *quality);
