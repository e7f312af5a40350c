// What the fluid laws, their kernels and their drivers agree on. Compiled as C and as GLSL.
//
// Every field is an array over the cells, row by row from the bottom, with a margin of solid cells that is wide enough
// for every stencil. A cell owns its west face, which carries u, and its south face, which carries v.
//
// A step has three parts.
// 1. Velocity. Advection is of second order, with limited slopes. A step is Heun's method or, where viscosity would
//    shorten it, up to 10 Runge-Kutta-Legendre substeps. Its length follows the speed, surface waves and viscosity.
// 2. Divergence and pressure. The conjugate gradient solver finds the change of pressure, from a matrix-free operator
//    and a geometric multigrid V-cycle with two red-black sweeps each way. The coarse grids are rebuilt from the cell
//    flags, on the device, after every step that has a surface. Their weights are conductances in series, which keeps
//    the surface in its place on every level, so an iteration gains about a digit at any size. The cycle is in single
//    precision, and the flow in double.
// 3. Surface and markers. The velocity is extended one cell into the air, and markers move by the midpoint rule. A
//    moving cell with too many or too few of them swells or shrinks a little, which holds the liquid's area.
#ifndef CG_FLUID_LAYOUT_H
#define CG_FLUID_LAYOUT_H
#include "shaders/linalg/pcg_layout.h"

// A cell's flags. The last three of these never change, and are called its ground.
#define CG_CELL_LIQUID 1
#define CG_CELL_SOLID 2
#define CG_CELL_STICKY 4 // a no-slip solid
#define CG_CELL_MARGIN 8 // outside the box

#define CG_GROUND_OUTFLOW CG_CELL_MARGIN // the only margin that is not solid
#define CG_EVENING_FULL 4096             // of the ground's second plane, which scales cg_crowding
#define CG_MARKER_GONE_Y (-3.0f)         // a marker that is not in use waits deep in the margin, where no law counts it

// The same word describes the cell's two faces, from these bits up.
#define CG_FACE_SHIFT(axis) (4 + 4 * (axis))
#define CG_FACE_LIVE 1   // beside liquid and no solid: the equations move it
#define CG_FACE_KNOWN 2  // live, or on a solid's surface, where it is at rest or an inflow's
#define CG_FACE_STICKY 4 // inside a no-slip solid
#define CG_FACE_MARGIN 8 // inside a wall of the box

// And its row of the pressure equation: the sides with liquid beyond them, and how many sides are not solid.
#define CG_JOINS_WEST 0x1000
#define CG_JOINS_EAST 0x2000
#define CG_JOINS_SOUTH 0x4000
#define CG_JOINS_NORTH 0x8000
#define CG_OPEN_SIDES_SHIFT 16

#define CG_FILL_FULL 100 // a frame gives how full each cell is, in percent
#define CG_FILL_SOLID 255

// The planes of the coarse grids' weights, and of their vectors.
#define CG_WEIGHT_WEST 0
#define CG_WEIGHT_SOUTH 1
#define CG_WEIGHT_TIE 2 // to zero pressure: along x, then along y
#define CG_WEIGHT_DIAGONAL 4
#define CG_WEIGHT_PLANES 5
#define CG_VECTOR_SOURCE 0
#define CG_VECTOR_ANSWER 1
#define CG_VECTOR_REDS 2 // the two red cells of the finer level's block, after the sweeps down
#define CG_VECTOR_PLANES 4

#define CG_FLUID_MAX_LEVELS 16
#define CG_FLUID_GROUP_SIZE 256
#define CG_FLUID_TILE_X 32 // a multigrid workgroup, in blocks of 2 x 2 cells
#define CG_FLUID_TILE_Y 16
#define CG_FLUID_HALO 2             // blocks around a tile's edge, whose values the sweeps use up
#define CG_FLUID_BOTTOM_BLOCKS 1024 // the last levels share one workgroup, if they have no more blocks in all

#define CG_FLUID_BIND_GRID CG_PCG_BIND_OPERATOR
#define CG_FLUID_BIND_FLAGS (CG_PCG_BIND_OPERATOR + 1)
#define CG_FLUID_BIND_GROUND (CG_PCG_BIND_OPERATOR + 2)
#define CG_FLUID_BIND_COUNTS (CG_PCG_BIND_OPERATOR + 3)
#define CG_FLUID_BIND_MARKERS (CG_PCG_BIND_OPERATOR + 4)
#define CG_FLUID_BIND_VELOCITY (CG_PCG_BIND_OPERATOR + 5)
#define CG_FLUID_BIND_EARLIER (CG_PCG_BIND_OPERATOR + 6)
#define CG_FLUID_BIND_NEXT (CG_PCG_BIND_OPERATOR + 7)
#define CG_FLUID_BIND_PRESSURE (CG_PCG_BIND_OPERATOR + 8)
#define CG_FLUID_BIND_TOTALS (CG_PCG_BIND_OPERATOR + 9)
#define CG_FLUID_BIND_FRAME (CG_PCG_BIND_OPERATOR + 10)
#define CG_FLUID_BIND_LIST CG_FLUID_BIND_FRAME // contacts or arrivals, for one dispatch
#define CG_FLUID_BIND_WEIGHTS (CG_PCG_BIND_OPERATOR + 11)
#define CG_FLUID_BIND_VECTORS (CG_PCG_BIND_OPERATOR + 12)

#define CG_FLUID_UNIFORM_STEP 0
#define CG_FLUID_UNIFORM_CARRY 1
#define CG_FLUID_UNIFORM_LEVEL 0

#ifdef __STDC_HOSTED__
typedef struct cg_fluid_level cg_fluid_level;
typedef struct cg_fluid_grid cg_fluid_grid;
typedef struct cg_fluid_point cg_fluid_point;
#define CG_DOUBLES(count, name) double name[count]
#else
#define CG_DOUBLES(count, name) dvec##count name // a uniform block would pad an array's elements
#endif

struct cg_fluid_point {
    float x, y; // in cells
};

// Cell (i, j) is at origin + j * stride + i. The coarse levels lie one after another in the same arrays.
struct cg_fluid_level {
    int nx, ny, stride, origin;
};

struct cg_fluid_grid {
    CG_DOUBLES(4, wall_m_s); // along itself: bottom, top, left, right
    CG_DOUBLES(2, gravity_m_s2);
    double per_metre; // cells
    double viscosity_m2_s, density_kg_m3;
    double padding;   // with `unused`, since a uniform block aligns the levels to 16 bytes
    int size;         // of a field
    int first, end;   // the cells that a pass visits: the box, and the margin that touches it
    int marker_count; // with those not in use; 0 when liquid fills the box
    int markers_per_cell;
    int level_count; // the last has one cell, and is followed by one that stays zero
    int coarse_size; // of a plane
    int unused;
    cg_fluid_level levels[CG_FLUID_MAX_LEVELS];
};

#endif
