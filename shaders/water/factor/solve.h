// The kernel that finds the heads of a trial: up the levels of the elimination, and down again. Junctions of one level
// do not touch. An invocation works on CG_PACK neighbouring lanes, whose values it reads as one vector, and the
// workgroup's width and the stride are multiples of that. bindings.h lists what it binds.
//
// A low level has many junctions with short sums, and an invocation takes a junction. The top has few, with long sums,
// and a level there lasts as long as its longest chain of reads. So its sums are cut into short tasks, each
// of which runs at a level where its terms are ready (daemon/water/model/plan_top.c).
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

void cg_eliminate_junction(cg_lane s, int j, cg_row row, cg_real entries, cg_lanes busy)
{
    cg_real pivot = row.ground + entries;
    cg_divide_row(s, j, row, pivot, busy);
    least_pivot = min(least_pivot, pivot);
}

void cg_eliminate_low_level(cg_lane s, int level, cg_lanes busy)
{
    CG_EACH_OF (j, TABLE(level_first, level), TABLE(level_first, level + 1), busy) {
        for (int e = TABLE(entry_first, j), end = TABLE(entry_first, j + 1); e < end; e++)
            if (cg_has_own_slot(s, e))
                cg_gather_entry(s, e);
        cg_eliminate_junction(s, j, cg_gather_row(s, j),
                              cg_sum_entries(s, TABLE(entry_first, j), TABLE(entry_first, j + 1)), busy);
    }
    cg_barrier(); // before the next level reads this one
}

ivec4 cg_task(int task)
{
    return ivec4(TABLE(tasks, 4 * task), TABLE(tasks, 4 * task + 1), TABLE(tasks, 4 * task + 2),
                 TABLE(tasks, 4 * task + 3));
}

void cg_gather_task(cg_lane s, int kind, int target, int first, int end, cg_lanes busy)
{
    if (kind >= CG_TASK_OPEN_ENTRY) {
        cg_real w = kind == CG_TASK_ENTRY ? LOAD(conductance, CG_FIRST_ENTRY_SLOT + target) : cg_uniform(0.0);
        STORE(conductance, CG_FIRST_ENTRY_SLOT + target, cg_add_terms(s, w, first, end));
    } else {
        cg_row row = kind == CG_TASK_ROW ? cg_load_row(s, target) : cg_open_row(s, target);
        cg_store_row(s, target, cg_add_pairs(s, row, first, end, true), busy);
    }
}

// As cg_sum_entries. The whole workgroup waits for these few threads.
#ifndef CG_LONG
#define CG_LONG 8
#endif
cg_real cg_sum_long_column(cg_lane s, int j)
{
    cg_real sum = cg_uniform(0.0);
    CG_GATHER_BY (CG_LONG, e, TABLE(entry_first, j), TABLE(entry_first, j + 1))
        sum += CG_ONCE(e, LOAD(conductance, TABLE(entry_slot, e)));
    return sum;
}

void cg_eliminate_top_level(cg_lane s, int level, int kinds_at, cg_lanes busy)
{
    int first = TABLE(level_first, level);
    int end = TABLE(level_first, level + 1);
    CG_EACH_OF (i, TABLE(task_first, kinds_at), TABLE(task_first, kinds_at + CG_TASK_SUBSTITUTE), busy) {
        ivec4 task = cg_task(i);
        cg_gather_task(s, task.x, task.y, task.z, task.w, busy);
    }
    cg_barrier(); // before each junction sums its entries
    CG_EACH_OF (j, first, end, busy)
        cg_eliminate_junction(s, j, cg_load_row(s, j), cg_sum_long_column(s, j), busy);
    cg_barrier(); // before the next level reads this one
}

void cg_find_heads(cg_lane s, cg_lanes busy)
{
    int low_count = NET(level_count) - NET(top_level_count);
    for (int level = 0; level < low_count; level++)
        cg_eliminate_low_level(s, level, busy);
    for (int top = 0; top < NET(top_level_count); top++)
        cg_eliminate_top_level(s, low_count + top, CG_TASK_KINDS * top, busy);
    for (int at = CG_TASK_KINDS * NET(top_level_count); at > 0; at -= CG_TASK_KINDS) {
        CG_EACH_OF (i, TABLE(task_first, at - 1), TABLE(task_first, at), busy) {
            ivec4 task = cg_task(i);
            cg_substitute_entries(s, task.y, task.z, task.w, busy);
        }
        cg_barrier(); // before the level below reads these heads
    }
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
        CG_PART(busy, i) = lanes[lane + i].phase == CG_PHASE_TRIAL && ((lanes[lane + i].flags & CG_ON_SKELETON) != 0) == (NET(is_skeleton) != 0);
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
