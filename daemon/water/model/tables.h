// The lists of shaders/water/layout.h as C structs: a network's tables, a job's inputs, and a scenario's state.
#pragma once
#include "base/task.h"
#include "shaders/water/layout.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#define CG_STRUCT(name)       \
    typedef struct name name; \
    struct name
#include "shaders/water/own.h"

#define CG_REAL_FIELD(name) double name;
#define CG_INT_FIELD(name) int name;
#define CG_REAL_ARRAY(name, count) double *name;
#define CG_INT_ARRAY(name, count) int *name;
#define CG_OFFSET_FIELD(name, count) int name;

static inline size_t cg_padded(int count)
{
    return ((size_t)count + CG_PADDING - 1) / CG_PADDING * CG_PADDING;
}

// Arrays of one kind lie end to end in one block, which goes to a GPU as it is.
typedef struct cg_blocks {
    double *reals;
    int *ints;
    size_t real_count, int_count;
} cg_blocks;

typedef struct cg_net {
    CG_NET_REALS(CG_REAL_FIELD)
    CG_NET_INTS(CG_INT_FIELD)
    CG_REAL_TABLES(CG_REAL_ARRAY)
    CG_INT_TABLES(CG_INT_ARRAY)
    cg_blocks blocks;
} cg_net;

// Where each array of the state begins, in doubles of one lane.
typedef struct cg_offsets {
    CG_STATE(CG_OFFSET_FIELD)
} cg_offsets;

typedef struct cg_workload {
    CG_JOB_INTS(CG_INT_FIELD)
    CG_REAL_INPUTS(CG_REAL_ARRAY)
    CG_INT_INPUTS(CG_INT_ARRAY)
    cg_blocks blocks;
    double *kept; // on the CPU, the rows of a simulation that keeps its scenarios; borrowed
    cg_offsets at;
    int shown_size, state_size; // the end of CG_SHOWN_STATE, and of all
    double accuracy;            // asked for in place of the network's, or 0
} cg_workload;

// The network as a job sees it. A tighter accuracy takes more trials than the file may allow.
static inline cg_net cg_net_for_job(const cg_net *net, const cg_workload *job)
{
    const int least_trials = 200;
    cg_net seen = *net;
    if (job->accuracy > 0.0 && job->accuracy < net->accuracy) {
        seen.accuracy = job->accuracy;
        seen.trials = net->trials > least_trials ? net->trials : least_trials;
    }
    return seen;
}

// The network as the elimination of its skeleton sees it, which starts above the branches' levels.
static inline cg_net cg_skeleton_of(const cg_net *net)
{
    cg_net skeleton = *net;
    skeleton.is_skeleton = true;
    skeleton.level_first += net->branch_level_count;
    skeleton.level_count -= net->branch_level_count;
#define CG_TAKE_SKELETONS(X, name, count) skeleton.name = net->skeleton_##name;
    CG_SUM_TABLES(CG_TAKE_SKELETONS, _)
    return skeleton;
}

typedef struct cg_preset {
    CG_SCENARIO_STATE(CG_REAL_ARRAY)
    CG_TALLIED_STATE(CG_REAL_ARRAY)
} cg_preset;

// A lane's arrays. The engine can write the sparse arrays only through CHANGE.
#define CG_SPARSE_ARRAY(name, count) const double *name;
typedef struct cg_state {
    CG_CARRIED_STATE(CG_REAL_ARRAY)
    CG_SPARSE_CARRIED_STATE(CG_SPARSE_ARRAY)
    CG_SPARSE_SETTINGS(CG_SPARSE_ARRAY)
    CG_SETTINGS(CG_REAL_ARRAY)
    CG_TALLIED_STATE(CG_REAL_ARRAY)
    CG_SHOWN_STATE(CG_REAL_ARRAY)
    CG_WORK_STATE(CG_REAL_ARRAY)
} cg_state;

// With the counts set, these allocate the arrays, zeroed. They fail with CG_ERR_LIMIT or CG_ERR_MEMORY. Allocating a
// job also lays out its state.
cg_status cg_net_allocate(cg_net *net, cg_task *task, cg_error *err);
cg_status cg_workload_allocate(const cg_net *net, cg_workload *job, cg_task *task, cg_error *err);
void cg_blocks_free(cg_blocks *blocks);

// The arrays of the lane whose state begins at `first`, with `stride` lanes interleaved.
cg_state cg_state_at(const cg_workload *job, double *first, int stride);

cg_preset cg_preset_at(const cg_workload *job, double *first);

// Zeroed, and aligned for any vector; NULL when there is no memory. Release with free.
void *cg_aligned_zeros(size_t size_bytes);
