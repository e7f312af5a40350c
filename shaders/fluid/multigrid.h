// The pressure equation on every level. Compiled as C and as GLSL.
//
// A coarse cell joins a block of 2 x 2 finer ones, and its value belongs to the middle of their liquid. Weights are
// conductances, which add side by side and combine in series, so the surface keeps its place on every level. The cycle
// is a V with two red-black sweeps down and their mirror image up, which makes it symmetric and positive definite. A
// block's south-west and north-east cells are red. It works in single precision. `fine` says that the level is the grid
// itself, whose weights are in the flags.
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

// 0 where there is no equation.
CG_LAW float cg_diagonal(cg_fields f, bool fine, int c)
{
    return fine ? TO_FLOAT(IN(f, flags)[c] >> CG_OPEN_SIDES_SHIFT) : WEIGHT(f, CG_WEIGHT_DIAGONAL, c);
}

CG_LAW float cg_inverse(float diagonal)
{
    return (diagonal > 0.0f ? 1.0f : 0.0f) / (diagonal > 0.0f ? diagonal : 1.0f);
}

CG_LAW float cg_source(cg_fields f, bool fine, int c)
{
    return fine ? TO_FLOAT(IN(f, residual)[c]) : VECTOR(f, CG_VECTOR_SOURCE, c);
}

// The weight of the cell's west or south face.
CG_LAW float cg_face_weight(cg_fields f, bool fine, int axis, int c)
{
    return fine ? cg_joins(f, c, axis == 0 ? CG_JOINS_WEST : CG_JOINS_SOUTH) : WEIGHT(f, CG_WEIGHT_WEST + axis, c);
}

// The cell's tie to zero pressure along an axis, on which the next cell is `along` further.
CG_LAW float cg_tie(cg_fields f, bool fine, int axis, int c, int along)
{
    if (!fine)
        return WEIGHT(f, CG_WEIGHT_TIE + axis, c);
    int taken = CG_CELL_LIQUID | CG_CELL_SOLID;
    int empty = ((IN(f, flags)[c - along] & taken) == 0 ? 1 : 0) + ((IN(f, flags)[c + along] & taken) == 0 ? 1 : 0);
    return TO_FLOAT(empty * (IN(f, flags)[c] & CG_CELL_LIQUID));
}

CG_LAW float cg_ties(cg_fields f, bool fine, int axis, int c, int along)
{
    return cg_tie(f, fine, axis, c, along) + cg_tie(f, fine, axis, c + along, along);
}

// The resistance from either cell of the pair that starts at c to the pair's middle; 0 if the surface parts them.
CG_LAW float cg_reach(cg_fields f, bool fine, int axis, int c, int along)
{
    float inner = cg_face_weight(f, fine, axis, c + along);
    float parted = cg_ties(f, fine, axis, c, along) > 0.0f ? 0.0f : 0.5f;
    return (inner > 0.0f ? 0.5f : parted) / (inner > 1.0f ? inner : 1.0f);
}

// The conductance from the middle of that pair to the middle of the pair before it.
CG_LAW float cg_pair_face(cg_fields f, bool fine, int axis, int c, int along)
{
    float face = cg_face_weight(f, fine, axis, c);
    return face / (1.0f + face * (cg_reach(f, fine, axis, c, along) + cg_reach(f, fine, axis, c - 2 * along, along)));
}

// And to the surface. The cycle corrects a whole block by one value, so it does better with the surface a little
// nearer than it is. That factor was found by experiment, and affects only the convergence.
CG_LAW float cg_pair_tie(cg_fields f, bool fine, int axis, int c, int along)
{
    float tie = cg_ties(f, fine, axis, c, along);
    return tie / (1.0f + 0.6f * tie * cg_reach(f, fine, axis, c, along));
}

// Sets the weights of coarse cell `to` along one axis, and returns their part in its diagonal.
CG_LAW float cg_coarsen_axis(cg_fields f, bool fine, int axis, int c, int along, int across, int to)
{
    int next = c + 2 * along;
    float low = cg_pair_face(f, fine, axis, c, along) + cg_pair_face(f, fine, axis, c + across, along);
    float high = cg_pair_face(f, fine, axis, next, along) + cg_pair_face(f, fine, axis, next + across, along);
    float tie = cg_pair_tie(f, fine, axis, c, along) + cg_pair_tie(f, fine, axis, c + across, along);
    WEIGHT(f, CG_WEIGHT_WEST + axis, to) = low;
    WEIGHT(f, CG_WEIGHT_TIE + axis, to) = tie;
    return low + high + tie;
}

// Sets the weights of coarse cell `to` from the block whose south-west cell is c.
CG_LAW void cg_coarsen(cg_fields f, bool fine, int c, int stride, int to)
{
    float diagonal = cg_coarsen_axis(f, fine, 0, c, 1, stride, to) + cg_coarsen_axis(f, fine, 1, c, stride, 1, to);
    WEIGHT(f, CG_WEIGHT_DIAGONAL, to) = diagonal;
}

#endif
