// The engine compiled for the CPU: as one scenario with vectors across its pipes, and as a vector of scenarios.
#pragma once
#include "water/model/tables.h"

// Hands out scenario numbers below the limit to any number of threads.
typedef struct cg_scenario_counter {
    atomic_int next;
    int limit; // changed only while no round runs
} cg_scenario_counter;

// All that one lane can see. The lanes of a group are neighbours in an array, and the first stands for the group.
typedef struct cg_view {
    cg_net net;
    cg_workload job;
    cg_state state;
    cg_own *own;
    int lane;     // in its group
    int *parents; // [junction_slots + 1] scratch, which the lanes of a group may share
    const double *cells;
    double *results;
    cg_scenario_counter *queue;
    const struct cg_view *skeleton; // the group as the elimination of the skeleton sees it
} cg_view;

struct cg_quality_job;
struct cg_feed;

typedef struct cg_engine {
    int lanes;
    bool (*round)(const cg_view *group); // false once every lane is idle and the queue is empty
    void (*factor)(const cg_view *group), (*solve)(const cg_view *group); // as separate steps: linear_system.h
    // Of one scenario only: a hydraulic field of a solved instant, times `scale`. `place` gives the engine's number for
    // each of the model's `elements`.
    void (*read_field)(const cg_view *lane, cg_field field, const int *place, const int *elements, int count,
                       double scale, double *out);
    // Of one scenario only: the two ends of a split trial.
    void (*linearise)(const cg_view *lane), (*finish)(const cg_view *lane);
    // After a round: if the lane has solved an instant, writes it among its frames for water quality.
    void (*feed)(const cg_view *lane, const struct cg_quality_job *job, struct cg_feed *feed, int *frames);
} cg_engine;

// The best that this processor runs. CGD_SIMD=portable or avx2 in the environment caps the choice, for the same
// bits on unlike machines.
const cg_engine *cg_engine_for_one(void);
const cg_engine *cg_engine_for_many(void);

extern const cg_engine cg_one_portable, cg_one_avx2, cg_one_avx512, cg_many_portable, cg_many_avx2, cg_many_avx512;
