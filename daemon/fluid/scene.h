// A scene of two-dimensional flow, and its state at the start. x is to the right and y is up, from the box's corner.
#pragma once
#include "base/task.h"
#include "shaders/fluid/layout.h"

#include <stdbool.h>

enum {
    CG_FLUID_MIN_SIDE = 4, // in cells
    CG_FLUID_MAX_SIDE = 8192,
    CG_FLUID_MAX_CELLS = 1 << 24,
    CG_FLUID_MAX_SHAPES = 1024, // of each kind
    CG_FLUID_MAX_MARKER_ROWS = 4,
};

// In the order of cg_fluid_grid's walls.
typedef enum cg_fluid_side { CG_SIDE_BOTTOM, CG_SIDE_TOP, CG_SIDE_LEFT, CG_SIDE_RIGHT, CG_SIDE_COUNT } cg_fluid_side;

typedef struct cg_fluid_shape {
    double low_m[2], high_m[2]; // the corners of a box
    bool round;                 // the circle inside that box
    double velocity_m_s[2];     // of liquid
    bool slips;                 // of an obstacle
} cg_fluid_shape;

typedef struct cg_fluid_wall {
    bool slips;
    double speed_m_s; // along itself, towards +x or +y
} cg_fluid_wall;

typedef struct cg_fluid_scene {
    int nx, ny;
    double cell_m;
    double viscosity_m2_s, density_kg_m3, gravity_m_s2[2];
    cg_fluid_wall walls[CG_SIDE_COUNT];
    const cg_fluid_shape *liquid, *obstacles; // borrowed; with no liquid shapes the box is full
    int liquid_count, obstacle_count;
    int marker_rows; // a full cell starts with this many squared
} cg_fluid_scene;

// The arrays that a simulation starts from, as laws.h describes them. A backend may go on to use them as its own.
typedef struct cg_fluid_start {
    cg_fluid_grid grid;
    int *ground, *counts;
    double *velocity;
    float *markers;
    double speed_m_s; // the largest |u| + |v|
} cg_fluid_start;

// Fails with CG_ERR_INPUT for a shape that the grid misses or a scene without liquid, or as the task does. Release
// the start even then.
cg_status cg_fluid_start_create(const cg_fluid_scene *scene, cg_fluid_start *start, cg_task *task, cg_error *err);
void cg_fluid_start_release(cg_fluid_start *start);

// Zeroed memory, aligned for vectors and claimed from the task, for the caller to free. NULL on failure.
void *cg_fluid_alloc(size_t count, size_t element_bytes, cg_task *task, cg_error *err);
