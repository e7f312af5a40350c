// The sweeps of the multigrid cycle on the device. An invocation keeps one block of 2 x 2 cells in registers, and shows
// its values to the blocks around it through shared memory. The kernel defines FINE and LANES, its group's size.
#ifndef CG_FLUID_CYCLE_H
#define CG_FLUID_CYCLE_H
#include "shaders/fluid/levels.h"

#define LANE int(gl_LocalInvocationIndex)

const int SW = 0, SE = 1, NW = 2, NE = 3;
shared float shown[4][LANES];

// This invocation's block. One outside the level has no equations.
vec4 source = vec4(0), diagonal = vec4(0), inverse_diagonal = vec4(0), x = vec4(0);
vec3 low_row = vec3(0), high_row = vec3(0);        // the weights of the three faces along each row
vec3 west_column = vec3(0), east_column = vec3(0); // and up each column
int west, east, south, north;                      // the lanes around it

vec3 faces(int axis, int c, int along)
{
    return vec3(cg_face_weight(FIELDS, FINE, axis, c), cg_face_weight(FIELDS, FINE, axis, c + along),
                FINE ? cg_joins(FIELDS, c + along, axis == 0 ? CG_JOINS_EAST : CG_JOINS_NORTH)
                     : cg_face_weight(FIELDS, FINE, axis, c + 2 * along));
}

// c is the block's south-west cell.
void load_block(int c, int up)
{
#define CELLS(law) \
    vec4(law(FIELDS, FINE, c), law(FIELDS, FINE, c + 1), law(FIELDS, FINE, c + up), law(FIELDS, FINE, c + up + 1))
    source = CELLS(cg_source);
    diagonal = CELLS(cg_diagonal);
    low_row = faces(0, c, 1);
    high_row = faces(0, c + up, 1);
    west_column = faces(1, c, up);
    east_column = faces(1, c + 1, up);
    for (int k = 0; k < 4; k++)
        inverse_diagonal[k] = cg_inverse(diagonal[k]);
}

// At an edge this finds the wrong block, but either the face has no weight or the block is in a tile's halo.
void find_neighbours(int across)
{
    west = max(LANE - 1, 0);
    east = min(LANE + 1, LANES - 1);
    south = max(LANE - across, 0);
    north = min(LANE + across, LANES - 1);
}

// The red cells' sources, plus their neighbours' values times the weights of the faces between.
vec2 gather_reds()
{
    return vec2(source[SW] + low_row.x * shown[SE][west] + low_row.y * x[SE] + west_column.x * shown[NW][south] +
                    west_column.y * x[NW],
                source[NE] + high_row.y * x[NW] + high_row.z * shown[NW][east] + east_column.y * x[SE] +
                    east_column.z * shown[SE][north]);
}

vec2 gather_blacks()
{
    return vec2(source[SE] + low_row.y * x[SW] + low_row.z * shown[SW][east] + east_column.x * shown[NE][south] +
                    east_column.y * x[NE],
                source[NW] + high_row.x * shown[NE][west] + high_row.y * x[NE] + west_column.y * x[SW] +
                    west_column.z * shown[SW][north]);
}

void set_reds(vec2 values)
{
    shown[SW][LANE] = x[SW] = values.x;
    shown[NE][LANE] = x[NE] = values.y;
}

void set_blacks(vec2 values)
{
    shown[SE][LANE] = x[SE] = values.x;
    shown[NW][LANE] = x[NW] = values.y;
}

// Red from the values given, black, red and black. All invocations must call it, and those not `working` only wait.
void sweep_twice(bool working, vec2 reds)
{
    if (working)
        set_reds(reds);
    barrier(); // each half sweep reads only what the last one has shown
    if (working)
        set_blacks(gather_blacks() * inverse_diagonal.yz);
    barrier();
    if (working)
        set_reds(gather_reds() * inverse_diagonal.xw);
    barrier();
    if (working)
        set_blacks(gather_blacks() * inverse_diagonal.yz);
    barrier();
}

void sweep_down(bool working)
{
    sweep_twice(working, source.xw * inverse_diagonal.xw);
}

// After the sweeps down, in which the black cells were the last to be satisfied.
float block_residual()
{
    return dot(gather_reds() - diagonal.xw * x.xw, sign(diagonal.xw));
}

// From the red values that the sweeps down left, with the coarse correction added.
void sweep_up(bool working, vec2 reds)
{
    sweep_twice(working, reds);
    if (working)
        set_reds(gather_reds() * inverse_diagonal.xw);
}

void store_answer(int c, int up)
{
    if (FINE) {
        answer_pairs[c >> 1] = x.xy;
        answer_pairs[(c + up) >> 1] = x.zw;
    } else {
        VECTOR(FIELDS, CG_VECTOR_ANSWER, c) = x[SW];
        VECTOR(FIELDS, CG_VECTOR_ANSWER, c + 1) = x[SE];
        VECTOR(FIELDS, CG_VECTOR_ANSWER, c + up) = x[NW];
        VECTOR(FIELDS, CG_VECTOR_ANSWER, c + up + 1) = x[NE];
    }
}

#endif
