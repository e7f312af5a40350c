// A simulation: scenarios of one network, on the CPU or the GPU, that its caller owns.
//
//     create -> edit(scenarios) -> advance(seconds) -> read(fields) -> ... -> destroy
//
// It keeps nothing of a request, so it may outlive one: each call takes the task that it serves. One thread uses it at
// a time. A scenario's bits depend on the backend and the options, never on the other scenarios or on their number.
//
// There are two kinds:
//
// - One that keeps its scenarios has a fixed number of them, each with its own state and clock, which on a GPU stay on
//   the device. An advance takes each on from where it is, and edits last until they are changed.
// - One that keeps none takes any number through each advance, from their start, in memory that does not grow with
//   their number. Batches, studies and searches use this kind; it saves them the set-up of all advances but the first.
#pragma once
#include "water/simulation/advance.h"
#include "water/simulation/instant.h"

typedef struct cg_simulation cg_simulation;

typedef struct cg_simulation_options {
    cg_gpu *gpu;          // NULL runs on the CPU
    cg_pool *pool;        // NULL runs on the calling thread
    cg_group_shape shape; // zeros choose one

    int kept_count;                    // of scenarios to keep; the rest applies only if there are any
    const cg_scenarios *base;          // or NULL: one scenario with shared edits, which each starts as. Copied
    const double *start_state;         // or NULL: a checked one (saved_state.h), which each starts from. Copied
    const cg_saved_water *start_water; // or NULL: that state's water quality. Copied
} cg_simulation_options;

// The network, the device and the pool are borrowed. Fails with CG_ERR_LIMIT or CG_ERR_MEMORY.
cg_status cg_simulation_create(const cg_network *network, const cg_simulation_options *options, cg_task *task,
                               cg_simulation **out, cg_error *err);
void cg_simulation_destroy(cg_simulation *simulation); // accepts NULL

// Gives the scenarios of the next advance, which are borrowed until it returns. To kept scenarios they are changes, one
// for each: those without a time are made as that advance begins, and the others if it passes their time. Fails with
// CG_ERR_INPUT if there are not as many as are kept, or if they give a pattern new factors, which only the base may.
cg_status cg_simulation_edit(cg_simulation *simulation, const cg_scenarios *scenarios, cg_error *err);

// Takes every scenario options->duration_s further, and hands the sink what the options ask for. Kept scenarios take
// no start states from the options, and count the times of picks and observations from the start of this advance.
// Their energy is that of this advance, with the demand charge on any rise in the peak, so that advances add up.
// If they have water quality, every advance and read must ask for it.
// Polls the task with the number of scenarios done, and reserves from it all the memory that the advance needs.
//
// A scenario that fails is an outcome, and a kept one stays stopped until it is reset. Errors are the sink's, the
// task's, and those of memory or the device. After one in mid-advance, kept scenarios must all be reset. `log` may be
// NULL, and so may the sink.
cg_status cg_simulation_advance(cg_simulation *simulation, const cg_batch_options *options, cg_task *task,
                                cg_batch_sink sink, void *context, cg_batch_log *log, cg_error *err);

// Solves the kept scenarios where they stand, with any edit that is waiting, and leaves them and the edit as they were.
// It is an advance of no duration that is then forgotten; a pick's time is 0.
cg_status cg_simulation_read(cg_simulation *simulation, const cg_batch_options *options, cg_task *task,
                             cg_batch_sink sink, void *context, cg_error *err);

// Takes the kept scenarios for which chosen[i] is set, or all if it is NULL, back to the base at its start.
void cg_simulation_reset(cg_simulation *simulation, const bool *chosen);

// Whether a step was cut short or the device has lost the kept scenarios, so that they must all be reset.
bool cg_simulation_is_spoilt(const cg_simulation *simulation);

// Takes the memory of the kept scenarios now, and not in the first advance. It grows with each new kind of edit; an
// advance for which it would grow by more than was last allowed fails with CG_ERR_LIMIT, and changes nothing.
cg_status cg_simulation_make_room(cg_simulation *simulation, cg_task *task, cg_error *err);
void cg_simulation_allow_growth(cg_simulation *simulation, size_t size_bytes);

// What it holds between advances, on the host and on the device.
size_t cg_simulation_size_bytes(const cg_simulation *simulation);

// An advance of one scenario of those given, instant by instant, for a caller that wants to see everything. The
// simulation must keep none. Of the options it takes the times, the start state, the accuracy and wants_end_states.
// `iterates` finds each trial's heads by conjugate gradients. The task is borrowed until the last instant.
cg_status cg_simulation_begin_instants(cg_simulation *simulation, const cg_batch_options *options, int scenario,
                                       bool iterates, cg_task *task, cg_error *err);

// Solves the next instant, starting with the first. Not to be called again once an instant is_last.
cg_status cg_simulation_next_instant(cg_simulation *simulation, const cg_instant **out, cg_error *err);
