// The quality stage compiled for the CPU, and one scenario's memory for it. Different slots may be worked on by
// different threads.
#pragma once
#include "water/quality/job.h"
#include "water/report/quirks.h"

// In the file's unit of quality times cubic feet.
typedef struct cg_mass_totals {
    double initial, inflow, outflow, reacted;
    double bulk, wall, tank, source; // from the report start on
    double in_links_ft3;
} cg_mass_totals;

typedef struct cg_quality_slot {
    cg_quality_run run;
    char *memory;      // [plan.slot_bytes]
    cg_segment *arena; // [room]
    int room;
} cg_quality_slot;

// Each reserves what it allocates. The caller releases a zeroed or half-built slot too.
cg_status cg_quality_slot_init(cg_quality_slot *slot, const cg_quality_job *job, int room, cg_task *task,
                               cg_error *err);
cg_status cg_quality_slot_grow(cg_quality_slot *slot, int room, cg_task *task, cg_error *err);
void cg_quality_slot_release(cg_quality_slot *slot);

// The room to give an arena that wants more than it has.
static inline int cg_next_room(int room, int wanted)
{
    const int most = 1 << 28; // so that no count of segments overflows
    return room > most / 2 ? most : 2 * room > wanted ? 2 * room : wanted < most ? wanted : most;
}

// What the stage works on for one lane. All is borrowed.
typedef struct cg_quality_lane {
    const cg_quality_job *job;
    cg_feed *feed;
    const int *frames;      // [plan.frame_count * plan.frame_size]
    cg_quality_slot *slots; // the lane's own; or if the scenarios are kept, one for each
    const double *cells;
    double *results;
    cg_mass_totals *mass; // of a single run; otherwise NULL, and so is the log
    cg_quirk_log *quirks;
} cg_quality_lane;

// About a millisecond's work on the lane's frames. Returns whether there is more that needs nothing of the host.
bool cg_quality_work(const cg_quality_lane *lane);

// Of the lane's own slot: a field of water quality for some elements; all the mass that it holds; and a tank's flags.
void cg_quality_read(const cg_quality_lane *lane, cg_field field, const int *elements, int count, double *out);
double cg_quality_stored_mass(const cg_quality_lane *lane);
int cg_quality_tank_flags(const cg_quality_lane *lane, int tank);

// The water of a slot whose scenario has ended. The caller frees out->values. Fails with CG_ERR_LIMIT or CG_ERR_MEMORY.
cg_status cg_quality_slot_save(const cg_quality_job *job, cg_quality_slot *slot, cg_task *task, cg_saved_water *out,
                               cg_error *err);
