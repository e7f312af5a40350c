// Water quality, carried through the network on the CPU by the flows of either backend. Used by one thread at a time.
//
// What keeps it fast: a link's segments lie in one ring, which is reallocated only when it doubles or mostly empties,
// and turned only when its flow turns. The order of visits is rebuilt, in linear time, only when a flow changes
// direction. Age is stored against a clock, so pipes age without being touched. Reactions are vector loops, with tables
// in place of pow. Plain junctions bypass the code for tanks and sources. A chemical that is absent and cannot appear
// costs no steps.
#pragma once
#include "base/task.h"
#include "water/report/quirks.h"
#include "water/simulation/instant.h"

typedef struct cg_quality cg_quality;

// In the file's mass unit; for age and trace, in the quality unit times litres.
typedef struct cg_mass_balance {
    double initial, inflow, outflow, reacted, final, ratio;
    double bulk_per_h, wall_per_h, tank_per_h, source_per_h; // the four means of EPANET's binary output
} cg_mass_balance;

// The model's quality mode must not be CG_QUALITY_NONE. The two times are the run's. Unless the model's options are
// `corrected`, EPANET's faults are kept, and noted in `quirks`, which may be NULL. All three pointers are borrowed.
cg_status cg_quality_create(const cg_model *model, int duration_s, int report_start_s, cg_quirk_log *quirks,
                            cg_task *task, cg_quality **out, cg_error *err);
void cg_quality_destroy(cg_quality *quality); // accepts NULL

// Call with every instant in turn. Moves the water from the instant before to this one, with the flows kept from
// that one; the first call fills the pipes and tanks. Fails with CG_ERR_CANCELLED, CG_ERR_LIMIT or CG_ERR_MEMORY,
// and is then not to be called again.
cg_status cg_quality_advance(cg_quality *quality, const cg_instant *instant, cg_error *err);

// After advancing to an instant at which a scenario has changed a link's size or roughness, or a tank's level.
// Water that this adds is like the water that is there.
void cg_quality_change_pipe(cg_quality *quality, const cg_instant *instant, int link);
void cg_quality_change_level(cg_quality *quality, const cg_instant *instant, int node);

// At the latest instant, in the file's units.
double cg_quality_at_node(const cg_quality *quality, int node);
double cg_quality_in_link(const cg_quality *quality, int link);
double cg_quality_reaction_rate(const cg_quality *quality, int link); // per day
cg_mass_balance cg_quality_balance(const cg_quality *quality);

// After the last instant: a FIFO or LIFO tank, as a node, that EPANET would spill at other times, because it asks
// whether the tank is full at the end of the run and not at the time. CG_NONE when there is none.
int cg_quality_departed_tank(const cg_quality *quality);
