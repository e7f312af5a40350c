// The pressure equation on every level. Compiled as C and as GLSL.
//
// A coarse cell joins 2 x 2 finer ones, and its faces weigh half as much as theirs together, so walls and the surface
// are felt on every level. The cycle is a V with one red-black sweep down and its mirror image up, which makes it
// symmetric and positive definite. It works in single precision. `fine` says that the level is the grid itself, whose
// weights are in the flags.
#ifndef CG_FLUID_MULTIGRID_H
#define CG_FLUID_MULTIGRID_H

#define WEIGHT(f, plane, c) IN(f, weights)[(plane)*GRID(f).coarse_size + (c)]
#define VECTOR(f, plane, c) IN(f, vectors)[(plane)*GRID(f).coarse_size + (c)]

CG_LAW int cg_level_cell(cg_fluid_level level, int i, int j)
{
    return level.origin + j * level.stride + i;
}

CG_LAW float cg_joins(cg_fields f, int c, int side)
{
    return (IN(f, flags)[c] & side) != 0 ? 1.0f : 0.0f;
}

// The neighbours' values, each times the weight of the face between.
CG_LAW float cg_gather(cg_fields f, bool fine, int c, int stride, float west, float east, float south, float north)
{
    if (fine)
        return cg_joins(f, c, CG_JOINS_WEST) * west + cg_joins(f, c, CG_JOINS_EAST) * east +
               cg_joins(f, c, CG_JOINS_SOUTH) * south + cg_joins(f, c, CG_JOINS_NORTH) * north;
    return WEIGHT(f, CG_WEIGHT_WEST, c) * west + WEIGHT(f, CG_WEIGHT_WEST, c + 1) * east +
           WEIGHT(f, CG_WEIGHT_SOUTH, c) * south + WEIGHT(f, CG_WEIGHT_SOUTH, c + stride) * north;
}

// The value that satisfies the cell's equation, given what was gathered from its neighbours.
CG_LAW float cg_relax(cg_fields f, bool fine, int c, float gathered)
{
    if (!fine)
        return (VECTOR(f, CG_VECTOR_SOURCE, c) + gathered) * WEIGHT(f, CG_WEIGHT_INVERSE, c);
    int sides = IN(f, flags)[c] >> CG_OPEN_SIDES_SHIFT;
    float inverse = (sides > 0 ? 1.0f : 0.0f) / TO_FLOAT(sides > 0 ? sides : 1);
    return (TO_FLOAT(IN(f, residual)[c]) + gathered) * inverse;
}

// One of a cell's first three weights.
CG_LAW float cg_weight(cg_fields f, bool fine, int plane, int c)
{
    if (!fine)
        return WEIGHT(f, plane, c);
    if (plane != CG_WEIGHT_SURFACE)
        return cg_joins(f, c, plane == CG_WEIGHT_WEST ? CG_JOINS_WEST : CG_JOINS_SOUTH);
    return TO_FLOAT(IN(f, flags)[c] >> CG_OPEN_SIDES_SHIFT) - cg_gather(f, true, c, 0, 1.0f, 1.0f, 1.0f, 1.0f);
}

// How much of a block's tie to the surface its coarse cell keeps. A half, as for faces, would put zero pressure a whole
// coarse cell away and overcorrect there. These shares were found by experiment, and affect only the convergence.
CG_LAW float cg_surface_share(int level)
{
    return 0.5f + 0.5f / TO_FLOAT(level + 1);
}

// Sets the weights of coarse cell `to` from the block whose south-west cell is c.
CG_LAW void cg_coarsen(cg_fields f, bool fine, int c, int stride, int to, float surface_share)
{
    int n = c + stride;
    float west = 0.5f * (cg_weight(f, fine, CG_WEIGHT_WEST, c) + cg_weight(f, fine, CG_WEIGHT_WEST, n));
    float east = 0.5f * (cg_weight(f, fine, CG_WEIGHT_WEST, c + 2) + cg_weight(f, fine, CG_WEIGHT_WEST, n + 2));
    float south = 0.5f * (cg_weight(f, fine, CG_WEIGHT_SOUTH, c) + cg_weight(f, fine, CG_WEIGHT_SOUTH, c + 1));
    float north =
        0.5f * (cg_weight(f, fine, CG_WEIGHT_SOUTH, n + stride) + cg_weight(f, fine, CG_WEIGHT_SOUTH, n + stride + 1));
    float surface =
        surface_share * (cg_weight(f, fine, CG_WEIGHT_SURFACE, c) + cg_weight(f, fine, CG_WEIGHT_SURFACE, c + 1) +
                         cg_weight(f, fine, CG_WEIGHT_SURFACE, n) + cg_weight(f, fine, CG_WEIGHT_SURFACE, n + 1));
    float diagonal = west + east + south + north + surface;
    WEIGHT(f, CG_WEIGHT_WEST, to) = west;
    WEIGHT(f, CG_WEIGHT_SOUTH, to) = south;
    WEIGHT(f, CG_WEIGHT_SURFACE, to) = surface;
    WEIGHT(f, CG_WEIGHT_INVERSE, to) = (diagonal > 0.0f ? 1.0f : 0.0f) / (diagonal > 0.0f ? diagonal : 1.0f);
}

#endif
