#include "fluid/shape.h"

#include <math.h>
#include <string.h>

// It is tilted, so that no two points share a row or a column, and liquid can stretch a long way before a cell runs
// empty.
cg_fluid_lattice cg_fluid_make_lattice(int rows)
{
    cg_fluid_lattice made = {.count = rows * rows};
    for (int k = 0; k < made.count; k++) {
        int column = k % rows, row = k / rows;
        made.x[k] = (column * rows + row + 0.5) / made.count;
        made.y[k] = (row * rows + rows - 1 - column + 0.5) / made.count;
    }
    return made;
}

// The point is given as parts of the mask's width and height, from its top left corner.
static bool is_in_mask(const cg_fluid_shape *shape, double across, double down)
{
    const size_t column = (size_t)fmin(across * shape->mask_columns, shape->mask_columns - 1);
    const size_t row = (size_t)fmin(down * shape->mask_rows, shape->mask_rows - 1);
    return (shape->mask[row * (size_t)shape->mask_columns + column] != 0) != shape->inverted;
}

static bool is_inside(const cg_fluid_shape *shape, double x_m, double y_m)
{
    const double half_x = (shape->high_m[0] - shape->low_m[0]) / 2, half_y = (shape->high_m[1] - shape->low_m[1]) / 2;
    const double x = x_m - shape->low_m[0] - half_x, y = y_m - shape->low_m[1] - half_y;
    if (shape->outline == CG_OUTLINE_CIRCLE)
        return x * x + y * y <= half_x * half_x;
    if (fabs(x) > half_x || fabs(y) > half_y)
        return false;
    return shape->outline == CG_OUTLINE_BOX || is_in_mask(shape, (1 + x / half_x) / 2, (1 - y / half_y) / 2);
}

// An edge that crosses a point's level line flips that point in every cell beyond it.
static void cover_polygon(const cg_fluid_shape *shape, const cg_fluid_lattice *lattice, cg_fluid_row row, int *points)
{
    for (int k = 0; k < lattice->count; k++) {
        const double y_m = (row.j + lattice->y[k]) * row.cell_m;
        const double *from = shape->corners_m + 2 * (shape->corner_count - 1), *to = shape->corners_m;
        for (int edge = 0; edge < shape->corner_count; edge++, from = to, to += 2) {
            if ((from[1] <= y_m) == (to[1] <= y_m))
                continue;
            const double x_m = from[0] + (y_m - from[1]) / (to[1] - from[1]) * (to[0] - from[0]);
            const double beyond = fmax(ceil(x_m / row.cell_m - lattice->x[k]), row.west);
            if (beyond <= row.east)
                points[(int)beyond] ^= 1 << k;
        }
    }
    for (int i = row.west; i < row.east; i++)
        points[i + 1] ^= points[i];
}

void cg_fluid_cover_row(const cg_fluid_shape *shape, const cg_fluid_lattice *lattice, cg_fluid_row row, int *points)
{
    memset(points + row.west, 0, (size_t)(row.east - row.west + 1) * sizeof *points);
    if (shape->outline == CG_OUTLINE_POLYGON) {
        cover_polygon(shape, lattice, row, points);
        return;
    }
    for (int i = row.west; i <= row.east; i++)
        for (int k = 0; k < lattice->count; k++)
            points[i] |= is_inside(shape, (i + lattice->x[k]) * row.cell_m, (row.j + lattice->y[k]) * row.cell_m) << k;
}
