// Water quality within a simulation. After each round, a lane that has solved an instant writes it as a frame; every
// few rounds the stage (shaders/water/quality/stage.h) takes the water through the frames that have gathered. A
// scenario has finished when both are done with it. The hydraulics know nothing of this.
//
// A scenario's water lies in a slot: its lane's, or one of its own if it is kept. When its arena of segments is full it
// waits for a larger one, so its numbers never depend on the room that it had.
#pragma once
#include "shaders/water/quality/bindings.h"
#include "water/quality/slot.h"

typedef struct cg_simulation cg_simulation;

// These outlast an advance if the scenarios are kept.
typedef struct cg_quality_slots {
    int count;
    size_t size_bytes;
    cg_quality_slot *on_cpu; // [count]
    cg_buffer *memory, *runs, *banks[CG_ARENA_BANKS];
    int room; // of each arena on the device
} cg_quality_slots;

typedef struct cg_quality_stage {
    bool is_on;
    cg_quality_slots slots;
    cg_quality_job job;
    int lane_count;
    cg_feed *feeds;       // [lane_count]; on a GPU, as they were last read
    cg_saved_water *ends; // [plan.ring_size] of the scenarios in the ring, if they are saved
    int *frames;          // on the CPU
    cg_buffer *plan, *real_tables, *whole_tables, *device_feeds, *device_frames;
    bool is_crowded; // a GPU has no room to enlarge the arenas of this many lanes
} cg_quality_stage;

// Once the simulation's job is built, and before its lanes are counted.
cg_status cg_quality_stage_begin(cg_simulation *sim, const cg_batch_options *options, cg_error *err);
// For a backend that starts this many lanes, with frames that take at most about this much memory in all.
cg_status cg_quality_stage_open(cg_simulation *sim, int lane_count, size_t frames_bytes, cg_error *err);
void cg_quality_stage_close(cg_simulation *sim);
void cg_quality_stage_end(cg_simulation *sim, bool keeps_slots);

// The earlier of a scenario and any that the stage has yet to finish with.
int cg_quality_stage_finished(const cg_quality_stage *stage, int scenario);
cg_status cg_quality_stage_save(cg_simulation *sim, int scenario, cg_quality_slot *slot, cg_error *err);
cg_status cg_quality_stage_claim(cg_simulation *sim, size_t size_bytes, cg_error *err); // more memory for slots

// ---- cpu/quality.c

cg_status cg_quality_start_on_cpu(cg_simulation *sim, cg_error *err);
// In place of a group's round: works off its frames, and takes some rounds. Returns whether there may be more to do.
bool cg_quality_rounds_on_cpu(cg_simulation *sim, int group, double deadline_us);
cg_status cg_quality_meet_needs_on_cpu(cg_simulation *sim, cg_error *err); // on the job's thread

// ---- gpu/quality.c; those that take a cg_gl are for use in a slice

void cg_quality_fit_shape(cg_simulation *sim); // to the device's memory
cg_status cg_quality_start_on_gpu(cg_simulation *sim, cg_error *err);
// After a dispatch: reads the feeds, and gives what they wait for, or sets is_crowded.
cg_status cg_quality_read_on_gpu(cg_simulation *sim, cg_gl *gl, cg_error *err);
int cg_quality_rounds_that_fit(const cg_quality_stage *stage);
void cg_quality_dispatch(cg_simulation *sim, cg_gl *gl); // after the rounds

static inline cg_group_shape cg_halved_shape(cg_group_shape shape)
{
    return shape.width > 1 ? (cg_group_shape){shape.width / 2, shape.groups}
                           : (cg_group_shape){1, (shape.groups + 1) / 2};
}
