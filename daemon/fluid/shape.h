// The outline of some liquid or of an obstacle, and the points of the grid that it covers.
#pragma once
#include <stdbool.h>

enum { CG_FLUID_MAX_MARKER_ROWS = 4, CG_FLUID_MAX_CORNERS = 16384 };

typedef enum cg_fluid_outline {
    CG_OUTLINE_BOX,
    CG_OUTLINE_CIRCLE,
    CG_OUTLINE_POLYGON,
    CG_OUTLINE_MASK
} cg_fluid_outline;

// Its arrays are borrowed.
typedef struct cg_fluid_shape {
    cg_fluid_outline outline;
    double low_m[2], high_m[2]; // the corners of the box around it

    const double *corners_m; // [corner_count][2], of a polygon. Where it crosses itself, the even-odd rule applies.
    int corner_count;

    const double *mask; // [mask_rows][mask_columns], from the top row down, stretched over the box
    int mask_rows, mask_columns;
    bool inverted; // the mask's zeros are the shape

    double velocity_m_s[2]; // of liquid
    bool slips;             // of an obstacle
} cg_fluid_shape;

// Where a cell's points lie, in cells from its corner.
typedef struct cg_fluid_lattice {
    int count;
    double x[CG_FLUID_MAX_MARKER_ROWS * CG_FLUID_MAX_MARKER_ROWS];
    double y[CG_FLUID_MAX_MARKER_ROWS * CG_FLUID_MAX_MARKER_ROWS];
} cg_fluid_lattice;

// Has rows squared points; a single one is the cell's centre.
cg_fluid_lattice cg_fluid_make_lattice(int rows);

// The cells from `west` to `east`, inclusive, in row j.
typedef struct cg_fluid_row {
    int j, west, east;
    double cell_m;
} cg_fluid_row;

// Sets points[i], for each cell i of the row, to one bit for each of its points that is inside the shape.
void cg_fluid_cover_row(const cg_fluid_shape *shape, const cg_fluid_lattice *lattice, cg_fluid_row row, int *points);
