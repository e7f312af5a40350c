#include "fluid/contacts.h"

// Puts each contact at its obstacle's cursor, unless the list is NULL, and moves that on.
static void walk_contacts(const cg_fluid_start *start, int *cursors, int *list)
{
    const int up = start->grid.levels[0].stride, steps[] = {-1, 1, -up, up};
    for (int c = start->grid.first; c < start->grid.end; c++) {
        if ((start->ground[c] & (CG_CELL_SOLID | CG_CELL_MARGIN)) != CG_CELL_SOLID)
            continue;
        for (int side = 0; side < 4; side++) {
            if (start->ground[c - steps[side]])
                continue;
            const int at = cursors[start->ground[c] >> CG_OBSTACLE_SHIFT]++;
            if (list)
                list[at] = 4 * (c - steps[side]) + side;
        }
    }
}

cg_status cg_fluid_list_contacts(cg_fluid_start *start, cg_task *task, cg_error *err)
{
    const int count = start->obstacle_count;
    int cursors[CG_FLUID_MAX_SHAPES + 1] = {count + 1};
    walk_contacts(start, cursors + 1, NULL);
    for (int k = 0; k < count; k++)
        cursors[k + 1] += cursors[k];
    start->contacts = cg_fluid_alloc((size_t)cursors[count], sizeof(int), task, err);
    if (!start->contacts)
        return err->status;
    for (int k = 0; k <= count; k++)
        start->contacts[k] = cursors[k];
    walk_contacts(start, cursors, start->contacts);
    for (int c = start->grid.first; c < start->grid.end; c++)
        start->ground[c] &= (1 << CG_OBSTACLE_SHIFT) - 1;
    return CG_OK;
}
