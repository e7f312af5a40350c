// What the kernels of a spread core share: where the entries of a panel lie (daemon/linalg/direct/panels.h). They do
// the sums of core.h, arranged for a workgroup to each panel or column. No invocation reads state that another of its
// dispatch writes.
#ifndef CG_WATER_PANEL_SHAPE_H
#define CG_WATER_PANEL_SHAPE_H
#include "shaders/water/kernels/steps.h"

#include "shaders/water/kernels/prelude.h"

#include "shaders/water/laws/constants.h"

layout(location = CG_AT_FIRST) uniform int first_task;

const int s = 0;

// A panel's rows are numbered from its first column: `columns` of its own, then the outer ones up to `rows`.
struct cg_panel_shape {
    int first, columns, rows, first_entry;
};

cg_panel_shape cg_shape_of(int panel)
{
    int first = TABLE(panel_first, panel), first_entry = TABLE(entry_first, first);
    return cg_panel_shape(first, TABLE(panel_first, panel + 1) - first, TABLE(entry_first, first + 1) - first_entry + 1,
                          first_entry);
}

// For row > column. Each column is one shorter than the last.
int cg_entry_at(cg_panel_shape panel, int row, int column)
{
    return panel.first_entry + row - 1 + column * (panel.rows - 1) - column * (column + 1) / 2;
}

#endif
