#include "fluid/cpu_markers.h"

#include <string.h>

enum { BLOCK = CG_FLUID_MARKER_BLOCK };

static void count_markers(int *counts, const int *cells, int count, bool threaded)
{
    if (!threaded) {
        for (int i = 0; i < count; i++)
            counts[cells[i]]++;
        return;
    }
    // Neighbours in the list mostly share a cell, and so one atomic addition.
    for (int i = 0, run = 1; i < count; i++, run++)
        if (i + 1 == count || cells[i + 1] != cells[i]) {
            __atomic_fetch_add(&counts[cells[i]], run, __ATOMIC_RELAXED);
            run = 0;
        }
}

CG_LAW void move_block(const cg_fluid_move *move, bool open, int from, int count)
{
    const cg_fluid_arrays f = *move->arrays;
    const float cells_per_m_s = (float)(move->step_s * f.grid.per_metre);
    int cells[BLOCK];
    float x[BLOCK], y[BLOCK]; // a store to the markers themselves would keep the compiler from gathering
#pragma omp simd
    for (int i = 0; i < count; i++) {
        cg_fluid_point moved = cg_moved(&f, from + i, cells_per_m_s);
        const bool gone = open && cg_is_gone(&f, from + i, moved.x, moved.y);
        x[i] = gone ? 0.0f : moved.x;
        y[i] = gone ? CG_MARKER_GONE_Y : moved.y;
        cells[i] = cg_cell_at(&f, x[i], y[i]);
    }
    memcpy(f.markers + from, x, (size_t)count * sizeof *x);
    memcpy(f.markers + f.grid.marker_count + from, y, (size_t)count * sizeof *y);
    count_markers(f.counts, cells, count, move->threaded);
}

CG_LAW void move_markers(const cg_fluid_move *move, int from, int count)
{
    if (!move->open) {
        move_block(move, false, from, count);
        return;
    }
    const float *y = move->arrays->markers + move->arrays->grid.marker_count + from;
    while (count > 0 && y[count - 1] < 0)
        count--;
    move_block(move, true, from, count);
}

CG_VECTORISED static void move(void *context, size_t block, size_t first, size_t end)
{
    (void)block;
    move_markers(context, (int)first, (int)(end - first));
}

CG_GATHERING static void move_gathering(void *context, size_t block, size_t first, size_t end)
{
    (void)block;
    move_markers(context, (int)first, (int)(end - first));
}

cg_block_step cg_fluid_move_pass(void)
{
    return CG_GATHERS_PAY ? move_gathering : move;
}

void cg_fluid_admit_markers(const cg_fluid_arrays *arrays, const cg_fluid_point *arrivals, int count)
{
    float *x = arrays->markers, *y = x + arrays->grid.marker_count;
    for (int marker = 0, taken = 0; taken < count && marker < arrays->grid.marker_count; marker++) {
        if (y[marker] >= 0)
            continue;
        x[marker] = arrivals[taken].x;
        y[marker] = arrivals[taken++].y;
        arrays->counts[cg_cell_at(arrays, x[marker], y[marker])]++;
    }
}
