// The kernel that finds the heads of a trial: up the levels of the elimination, and down again. Junctions of one level
// do not touch. An invocation works on CG_PACK neighbouring lanes, whose values it reads as one vector, and the
// workgroup's width and the stride are multiples of that. bindings.h lists what it binds.
//
// A low level has many junctions with short sums, and an invocation takes a junction. The top has few, with long sums,
// and a level there lasts as long as its longest chain of reads. So its sums are cut into short tasks, each
// of which runs at a level where its terms are ready (tasks.h).
#ifndef CG_WATER_SOLVE_H
#define CG_WATER_SOLVE_H
#include "shaders/water/kernels/prelude.h"

#include "shaders/water/laws/constants.h"

#if CG_PACK > 1
#include "shaders/water/kernels/pack.h"
#else
#define CG_PART(pack, i) (pack)
#endif

#include "shaders/water/factor/factor.h"

cg_real least_pivot = cg_uniform(CG_HUGE);

void cg_eliminate_low_level(cg_lane s, int level, cg_lanes busy)
{
    CG_EACH_OF (j, TABLE(level_first, level), TABLE(level_first, level + 1), busy) {
        for (int e = TABLE(entry_first, j), end = TABLE(entry_first, j + 1); e < end; e++)
            if (cg_has_own_slot(s, e))
                cg_gather_entry(s, e);
        cg_row row = cg_gather_row(s, j);
        cg_real pivot = row.ground + cg_sum_entries(s, TABLE(entry_first, j), TABLE(entry_first, j + 1));
        cg_divide_row(s, j, row, pivot, busy);
        least_pivot = min(least_pivot, pivot);
    }
    cg_barrier(); // before the next level reads this one
}

// Tables begin at multiples of CG_PADDING.
layout(std430, binding = CG_BIND_INT_TABLES) restrict readonly buffer quad_block
{
    ivec4 quads[];
};

struct cg_task {
    ivec4 what, term;
};

cg_task cg_task_at(int i)
{
    int at = (table_at_tasks >> 2) + i * (CG_TASK_INTS / 4);
    return cg_task(quads[at], quads[at + 1]);
}

void cg_add_to_row(cg_lane s, int j, cg_task task, cg_lanes busy)
{
    bool is_grounded = JOB(outflow_kinds) != 0 || task.term.z != 0;
    cg_real w = LOAD(conductance, task.term.x);
    cg_row row;
    row.ground = is_grounded ? LOAD(ground, j) : cg_uniform(0.0);
    row.inflow_cfs = LOAD(head_ft, j);
    cg_real ground = is_grounded ? LOAD(ground, task.term.y) : cg_uniform(0.0);
    row.inflow_cfs += w * LOAD(head_ft, task.term.y);
    row.ground += w * ground;
    row = cg_add_pairs(s, row, task.what.z + 1, task.what.w, is_grounded);
    if (is_grounded)
        STORE(ground, j, row.ground);
    PUT(head_ft, j, row.inflow_cfs, busy);
}

void cg_add_to_top_entry(cg_lane s, int slot, cg_task task)
{
    cg_real w = task.what.x == CG_DO_ENTRY ? LOAD(conductance, slot) : cg_uniform(0.0);
    w += LOAD(conductance, task.term.x) * LOAD(inverse, task.term.z) * LOAD(conductance, task.term.y);
    STORE(conductance, slot, cg_add_terms(s, w, task.what.z + 1, task.what.w));
}

// The whole workgroup waits for these few threads.
void cg_take_pivot(cg_lane s, int j, cg_task task, cg_lanes busy)
{
    bool is_grounded = JOB(outflow_kinds) != 0 || task.term.z != 0;
    cg_row row = cg_load_row(s, j);
    cg_real pivot = cg_uniform(0.0);
    CG_GATHER_BY (4, e, task.what.z, task.what.w)
        pivot += CG_ONCE(e, LOAD(conductance, task.term.x != 0 ? CG_FIRST_ENTRY_SLOT + e : TABLE(entry_slot, e)));
    pivot += row.ground;
    cg_real inverse = cg_select(cg_is_positive(pivot), 1.0 / pivot, 0.0);
    STORE(inverse, j, inverse);
    if (is_grounded)
        STORE(ground, j, row.ground * inverse);
    PUT(head_ft, j, cg_select(cg_is_positive(pivot), row.inflow_cfs * inverse, CG_DRAINED_FT), busy);
    least_pivot = min(least_pivot, pivot);
}

void cg_do_task(cg_lane s, cg_task task, cg_lanes busy)
{
    int kind = task.what.x;
    int j = task.what.y;
    if (kind == CG_DO_OPEN_ROW)
        cg_store_row(s, j, cg_add_pairs(s, cg_open_row(s, j), task.what.z, task.what.w, true), busy);
    else if (kind == CG_DO_ROW)
        cg_add_to_row(s, j, task, busy);
    else if (kind == CG_DO_PIVOT)
        cg_take_pivot(s, j, task, busy);
    else if (kind == CG_DO_SUBSTITUTE)
        PUT(head_ft, j,
            LOAD(head_ft, j) + LOAD(conductance, task.term.x) * LOAD(head_ft, task.term.y) * LOAD(inverse, j), busy);
    else
        cg_add_to_top_entry(s, CG_FIRST_ENTRY_SLOT + task.what.y, task);
}

// Each thread fetches its next task, which may be in the next phase, before it does the one in hand.
void cg_solve_top(cg_lane s, cg_lanes busy)
{
    int phase_count = CG_PHASES_PER_LEVEL * NET(top_level_count);
    int last = max(TABLE(task_first, phase_count) - 1, 0);
    int first = 0;
    int end = TABLE(task_first, min(1, phase_count));
    cg_task task = cg_task_at(min(CG_RANK, last));
    for (int phase = 0; phase < phase_count; phase++) {
        int next_end = TABLE(task_first, min(phase + 2, phase_count));
        int i = first + CG_RANK;
        do {
            int next = i + CG_TEAM_SIZE < end ? i + CG_TEAM_SIZE : end + CG_RANK;
            cg_task coming = next < next_end ? cg_task_at(next) : task;
            if (i < end && CG_IS_CHOSEN(busy))
                cg_do_task(s, task, busy);
            task = coming;
            i += CG_TEAM_SIZE;
        } while (i < end);
        first = end;
        end = next_end;
        cg_barrier(); // before the next phase reads this one
    }
}

void cg_find_heads(cg_lane s, cg_lanes busy)
{
    int low_count = NET(level_count) - NET(top_level_count);
    for (int level = 0; level < low_count; level++)
        cg_eliminate_low_level(s, level, busy);
    if (NET(top_level_count) > 0)
        cg_solve_top(s, busy);
    for (int level = low_count - 1; level >= 0; level--) {
        CG_EACH_OF (j, TABLE(level_first, level), TABLE(level_first, level + 1), busy)
            cg_substitute_entries(s, j, TABLE(entry_first, j), TABLE(entry_first, j + 1), busy);
        cg_barrier(); // likewise
    }
}

shared bool has_work;

void main()
{
    int lane = cg_lane_at(CG_PLACE);
    cg_lanes busy;
    bool is_busy = false;
    for (int i = 0; i < CG_PACK; i++) {
        CG_PART(busy, i) = lanes[lane + i].phase == CG_PHASE_TRIAL &&
                           ((lanes[lane + i].flags & CG_ON_SKELETON) != 0) == (NET(is_skeleton) != 0);
        is_busy = is_busy || CG_PART(busy, i);
    }
    if (CG_THREAD == 0)
        has_work = false;
    barrier(); // before anyone says otherwise
    if (is_busy && CG_RANK == 0)
        has_work = true;
    barrier(); // before it is read
    if (!has_work)
        return;
    cg_find_heads(CG_STATE_OF(lane) / CG_PACK, busy);
    for (int i = 0; i < CG_PACK; i++)
        if (CG_PART(busy, i) && CG_PART(least_pivot, i) < CG_WEAK_PIVOT)
            atomicOr(lanes[lane + i].flags, CG_WEAK);
    if (cg_was_cut_short())
        was_cut_short = 1;
}

#endif
