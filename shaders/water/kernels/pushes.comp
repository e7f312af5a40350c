#version 450
// A workgroup makes all of a stage's pushes to one column of a network's core. An invocation owns one entry of that
// column at a time, or its ground and inflow, and gathers from the panels in order. bindings.h lists what it binds.
#define CG_GROUP_SIZE CG_PUSH_GROUP
#include "shaders/water/factor/panel_shape.h"

layout(location = CG_AT_END) uniform int end_task;

int pushed_column(int push)
{
    return push >= first_task && push < end_task ? TABLE(entry_node, TABLE(pushes, 2 * push + 1)) : CG_NONE;
}

// The panel's row for the junction of the column's entry e, or CG_NONE. Its rows beyond `pushed` are among the
// column's, so that one lies no further from either end of them than e does.
int find_row(cg_panel_shape panel, int pushed, int e, int first, int end)
{
    int node = TABLE(entry_node, e);
    int low = max(pushed + 1, panel.rows - (end - e)), high = min(panel.rows - 1, pushed + 1 + e - first);
    while (low <= high) {
        int middle = (low + high) >> 1, found = TABLE(entry_node, cg_entry_at(panel, middle, 0));
        if (found == node)
            return middle;
        low = found < node ? middle + 1 : low;
        high = found < node ? high : middle - 1;
    }
    return CG_NONE;
}

double entry_term(cg_panel_shape panel, int pushed, int row, int k)
{
    int inside = min(k, panel.columns - 1);
    double share = CG_ENTRY(cg_entry_at(panel, pushed, inside)) * STATE(inverse, panel.first + inside);
    double term = share * CG_ENTRY(cg_entry_at(panel, row, inside));
    return k < panel.columns ? term : 0.0LF;
}

dvec2 row_term(cg_panel_shape panel, int pushed, int k)
{
    int inside = min(k, panel.columns - 1), j = panel.first + inside;
    dvec2 term = CG_ENTRY(cg_entry_at(panel, pushed, inside)) * dvec2(STATE(ground, j), STATE(head_ft, j));
    return k < panel.columns ? term : dvec2(0);
}

// For e = end, returns what the ground and the inflow gain. Four terms a turn keep their reads in flight together.
dvec2 gather(int push, int e, int first, int end)
{
    cg_panel_shape panel = cg_shape_of(TABLE(pushes, 2 * push));
    int pushed = TABLE(pushes, 2 * push + 1) - panel.first_entry + 1;
    int row = e < end ? find_row(panel, pushed, e, first, end) : CG_NONE;
    dvec2 sums = dvec2(0);
    for (int k = 0; row != CG_NONE && k < panel.columns; k += 4)
        sums.x += (entry_term(panel, pushed, row, k) + entry_term(panel, pushed, row, k + 1)) +
                  (entry_term(panel, pushed, row, k + 2) + entry_term(panel, pushed, row, k + 3));
    for (int k = 0; e == end && k < panel.columns; k += 4)
        sums += (row_term(panel, pushed, k) + row_term(panel, pushed, k + 1)) +
                (row_term(panel, pushed, k + 2) + row_term(panel, pushed, k + 3));
    return sums;
}

void main()
{
    int task = first_task + int(gl_WorkGroupID.x), j = pushed_column(task);
    if (pushed_column(task - 1) == j)
        return;
    int first = TABLE(entry_first, j), end = TABLE(entry_first, j + 1);
    for (int e = first + CG_THREAD; e <= end; e += CG_PUSH_GROUP) {
        dvec2 sums = dvec2(0);
        for (int push = task; pushed_column(push) == j; push++)
            sums += gather(push, e, first, end);
        if (e == end) {
            STATE(ground, j) += sums.x;
            STATE(head_ft, j) += sums.y;
        } else if (sums.x != 0.0) {
            CG_ENTRY(e) += sums.x;
        }
    }
    if (cg_was_cut_short())
        was_cut_short = 1;
}
