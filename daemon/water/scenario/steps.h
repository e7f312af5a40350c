// The changes that a step brings to scenarios that are under way. A value means what it does in a batch: a scale or an
// addition is to the base scenario's value, so it replaces what an earlier step gave and does not build on it.
//
//   cg_steps_begin, the builder's changes, cg_steps_finish, the advance, and if that began, cg_steps_commit.
#pragma once
#include "water/scenario/builder.h"

// What a pipe's leakage is the product of. The engine knows only the sums at junctions.
typedef struct cg_leak_factors {
    double area, expansion;
    double stretch; // its length over the file's
} cg_leak_factors;

// Fill the first three, and zero the rest.
typedef struct cg_steps {
    cg_builder base_builder; // as the base scenario left it; its memory must last
    cg_scenarios base;
    int count;
    cg_leak_factors **leaks; // [link_count][count] or NULL, also for a link; a stretch of 0 stands for the base's
    bool reshapes_tanks;     // some step has moved the limits of one
    size_t size_bytes;       // of those
} cg_steps;

void cg_steps_free(cg_steps *steps);

cg_status cg_steps_begin(cg_steps *steps, cg_allocator memory, cg_task *task, cg_builder *out, cg_error *err);

// Completes the changes that the builder has made. Fails with CG_ERR_INPUT for those that a step cannot make.
cg_status cg_steps_finish(cg_builder *builder, cg_scenarios *changes, cg_error *err);

void cg_steps_commit(const cg_builder *builder);
void cg_steps_reset(cg_steps *steps, const bool *chosen); // NULL chooses all

// ---- For leakage.c

// The pipe in the builder's present scenario as earlier steps have left it, or NULL if they have not changed it.
const cg_leak_factors *cg_steps_earlier_leak(const cg_builder *builder, int pipe);
cg_status cg_steps_note_leak(cg_builder *builder, int pipe, cg_leak_factors factors, cg_error *err);
