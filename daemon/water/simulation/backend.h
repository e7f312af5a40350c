// The inside of a simulation, and what it asks of a backend.
//
// Scenarios pass through two rings of job.ring_size rows: cells on the way in, results on the way out. Scenario i has
// row i % ring_size, so lanes may run ahead of the oldest unfinished one by a ring.
#pragma once
#include "water/simulation/cpu/lanes.h"
#include "water/simulation/gpu/lanes.h"
#include "water/simulation/instants.h"
#include "water/simulation/kept_scenarios.h"
#include "water/simulation/quality_stage.h"
#include "water/simulation/simulation.h"

typedef struct cg_simulation_backend {
    // `iterates` says that the heads are found by conjugate gradients.
    cg_trial_split (*split_trials)(const cg_simulation *sim, bool iterates);
    // How many lanes the job will have, and the most memory that its rings may take.
    int (*count_lanes)(cg_simulation *sim, size_t *ring_room_bytes);
    // Sets up those lanes, once the rings are there.
    cg_status (*start)(cg_simulation *sim, cg_error *err);
    // Works on the offered scenarios for some milliseconds, and moves `finished` on. A GPU returns with its next
    // dispatch under way, so that the caller's work overlaps it.
    cg_status (*work)(cg_simulation *sim, cg_error *err);
    // Takes the one lane some rounds towards its next instant, and on reaching that leaves it in sim->cpu.
    cg_status (*work_on_instant)(cg_simulation *sim, cg_error *err);
    // Gives back what an advance has borrowed.
    void (*finish)(cg_simulation *sim);

    // Hands over the kept rows in host memory, or takes such rows over: then they are its to free, also on failure.
    cg_status (*take_rows)(cg_simulation *sim, size_t size_bytes, double **out, cg_error *err);
    cg_status (*give_rows)(cg_simulation *sim, size_t size_bytes, double *rows, cg_error *err);
} cg_simulation_backend;

extern const cg_simulation_backend cg_cpu_backend, cg_gpu_backend;

// Host memory that the next advance uses again if it is large enough.
typedef struct cg_reused {
    void *memory;
    size_t size_bytes;
} cg_reused;

struct cg_simulation {
    const cg_network *network;
    cg_simulation_options options; // without the base and the start state, which `kept` has
    const cg_simulation_backend *backend;
    const cg_scenarios *scenarios; // of the next advance, or NULL
    cg_kept_scenarios kept;
    cg_quality_stage quality;
    cg_reused cell_ring, result_ring, outcomes, end_states;
    cg_cpu_lanes cpu; // the lanes, or the mirror of a GPU's only one

    // The rest is of one advance.
    cg_task *task;
    cg_workload_request request;
    cg_workload job;
    double *cells, *results; // the rings
    int count;               // scenarios in all
    int offered;             // the cells of those below are in the ring
    int finished;            // the results of those below are, or were, in the ring
    cg_batch_log *log;       // or NULL
    cg_instants instants;

    const cg_draws *draws;             // or NULL
    cg_running_statistics *statistics; // or NULL
    const cg_outlet *outlets;
    int time_count, outlet_count;
    bool wants_rows;

    cg_group_shape shape; // of the GPU's lanes
    cg_gpu_lanes gpu;
    int uploaded;
    int rounds_made;                                  // in this advance
    int rounds;                                       // of the dispatch in flight; 0 for none
    cg_buffer *levels, *laws, *centres, *sums, *bins; // of the draws and the statistics
    cg_buffer *passage;                               // between the rings and arrays on the host
};

// Ends any advance that was under way, and builds the job of the next.
cg_status cg_simulation_begin(cg_simulation *sim, const cg_workload_request *request, bool iterates, cg_task *task,
                              cg_error *err);

// Makes the rings and the lanes, once the job is complete.
cg_status cg_simulation_start_lanes(cg_simulation *sim, cg_error *err);

// Fills the rows of the ring that are free, now that the scenarios below `delivered` have left it.
void cg_simulation_offer(cg_simulation *sim, int delivered);

void cg_simulation_log_slice(cg_simulation *sim, double elapsed_us);

// The earlier of a scenario and the one that a lane has under way, if any.
static inline int cg_earlier_scenario(int scenario, int under_way)
{
    return under_way != CG_NONE && under_way < scenario ? under_way : scenario;
}
