// What an ensemble shares with its two backends.
#pragma once
#include "water/ensemble/ensemble.h"

// One block as move.h sees it on the CPU. A slot borrows a row of qualities only while it is filled, so that the rows
// in use stay few and close together.
typedef struct cg_block_state {
    const cg_ensemble_plan *plan;
    const double *factors;
    cg_ensemble_watch watch;
    int *first_doses; // [node_count + 1]
    cg_dose *doses;
    int *counts;
    double *results;
    int *row_of;     // [slot_count] from 1, or 0 if it is empty
    int *spare_rows; // [spare_count]
    int spare_count, row_count;
    double *qualities; // [slot_count + 1] rows, of which the first is zero
} cg_block_state;

struct cg_ensemble {
    cg_ensemble_request request;
    cg_ensemble_watch watch;
    double window_quanta;
    int first_event, end_event, done; // of the move in hand
    int wave_blocks;

    // The host's room for blocks: one for each thread at work, or for each that a GPU moves at once.
    // A GPU's blocks come back through fewer rooms for counts and results, which then stay in the cache.
    int room_count, result_room_count;
    size_t room_doses, room_counts, room_results;
    int *first_doses;        // [room_count * (node_count + 1)]
    cg_dose *listed, *doses; // [room_count * room_doses] as they were listed, and by node
    int *counts;             // [result_room_count * room_counts]
    double *results;         // [result_room_count * room_results]

    cg_block_state *states;                   // [room_count] on the CPU
    cg_buffer *buffers[CG_ENSEMBLE_BINDINGS]; // on a GPU
};

// ensemble.c
size_t cg_ensemble_dose_bytes(const cg_ensemble *ensemble);   // of one room
size_t cg_ensemble_result_bytes(const cg_ensemble *ensemble); // likewise, with its counts
// At least 1 of each kind, and no more than there are blocks.
cg_status cg_ensemble_make_rooms(cg_ensemble *ensemble, size_t most, size_t most_for_results, cg_error *err);
void cg_ensemble_load(cg_ensemble *ensemble, int room, int block); // its doses, for a block of the move in hand
void cg_ensemble_hand_over(cg_ensemble *ensemble, int room, int block);

// cpu.c
cg_status cg_ensemble_start_cpu(cg_ensemble *ensemble, cg_error *err);
cg_status cg_ensemble_move_on_cpu(cg_ensemble *ensemble, int block_count, cg_error *err);
void cg_ensemble_release_cpu(cg_ensemble *ensemble);

// operations.h, for each instruction set: runs the operations [first, end).
typedef void cg_operations_runner(cg_block_state *at, int first, int end);
cg_operations_runner cg_run_operations_portable, cg_run_operations_avx2;

// gpu.c
cg_status cg_ensemble_start_gpu(cg_ensemble *ensemble, cg_error *err);
cg_status cg_ensemble_move_on_gpu(cg_ensemble *ensemble, int block_count, cg_error *err);
