// A scene of two-dimensional flow, and its state at the start. x is to the right and y is up, from the box's corner.
#pragma once
#include "base/task.h"
#include "fluid/shape.h"
#include "shaders/fluid/layout.h"

#include <stdbool.h>

enum {
    CG_FLUID_MIN_SIDE = 4, // in cells
    CG_FLUID_MAX_SIDE = 8192,
    CG_FLUID_MAX_CELLS = 1 << 24,
    CG_FLUID_MAX_SHAPES = 1024, // of each kind
};

// In the order of cg_fluid_grid's walls.
typedef enum cg_fluid_side { CG_SIDE_BOTTOM, CG_SIDE_TOP, CG_SIDE_LEFT, CG_SIDE_RIGHT, CG_SIDE_COUNT } cg_fluid_side;

extern const char *const cg_fluid_side_names[CG_SIDE_COUNT];

// The axis that crosses a wall, and the sign of the direction along it into the box.
static inline int cg_fluid_side_axis(cg_fluid_side side)
{
    return side == CG_SIDE_LEFT || side == CG_SIDE_RIGHT ? 0 : 1;
}

static inline int cg_fluid_side_inward(cg_fluid_side side)
{
    return side == CG_SIDE_LEFT || side == CG_SIDE_BOTTOM ? 1 : -1;
}

typedef struct cg_fluid_wall {
    bool slips;
    double speed_m_s; // along itself, towards +x or +y

    // It may have an opening of one kind.
    double inflow_m_s; // the mean speed into the box; 0 for none
    bool parabolic, outflow;
    double span_m[2]; // where the opening starts and ends along the wall; both 0 for all of it
} cg_fluid_wall;

typedef struct cg_fluid_scene {
    int nx, ny;
    double cell_m;
    double viscosity_m2_s, density_kg_m3, gravity_m_s2[2];
    cg_fluid_wall walls[CG_SIDE_COUNT];
    const cg_fluid_shape *liquid, *obstacles; // borrowed; with no liquid shapes the box is full, unless it starts dry
    int liquid_count, obstacle_count;
    bool starts_dry;
    int marker_rows; // a full cell starts with this many squared
} cg_fluid_scene;

// One cell of an inflow.
typedef struct cg_fluid_inlet {
    cg_fluid_side side;
    int position; // in cells along the wall
    double speed_m_s;
} cg_fluid_inlet;

// The box around as much of an obstacle as is in the scene.
typedef struct cg_fluid_extent {
    double low_m[2], high_m[2];
} cg_fluid_extent;

// The arrays that a simulation starts from, as laws.h describes them. A backend may go on to use them as its own.
typedef struct cg_fluid_start {
    cg_fluid_grid grid;
    int *ground, *counts;
    double *velocity;
    float *markers;
    double speed_m_s; // the largest |u| + |v|

    cg_fluid_inlet *inlets; // [inlet_count]
    int inlet_count;
    bool has_outflow;
    double full_after_s; // when an inflow will have used up the air of a compartment that has no outflow

    // Obstacle k's contacts are the elements from contacts[k] up to contacts[k + 1] of the same list. Each is a face of
    // it, as 4 x the open cell beside it + 2 x the axis between them + 1 if the obstacle is further along that axis.
    int *contacts;
    cg_fluid_extent *extents; // [obstacle_count]
    int obstacle_count;
} cg_fluid_start;

// Fails with CG_ERR_INPUT for a shape or an opening that the grid misses, a scene without liquid or an inflow with no
// way out, or as the task does. Release the start even then.
cg_status cg_fluid_start_create(const cg_fluid_scene *scene, cg_fluid_start *start, cg_task *task, cg_error *err);
void cg_fluid_start_release(cg_fluid_start *start);

static inline bool cg_fluid_is_open(const cg_fluid_start *start)
{
    return start->inlet_count > 0 || start->has_outflow;
}

// Zeroed memory, aligned for vectors and claimed from the task, for the caller to free. NULL on failure.
void *cg_fluid_alloc(size_t count, size_t element_bytes, cg_task *task, cg_error *err);
