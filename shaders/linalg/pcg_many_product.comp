#version 450
// q = A p and the curvature stage of pcg_many.h in one, for a sliced matrix in one part and with no long row. Binds the
// matrix, p, q and what pcg_many_sums.h does.
#include "shaders/linalg/pcg_many_sums.h"

// clang-format off
layout(std430, binding = CG_MATRIX_BIND_VALUES) restrict readonly buffer Values { double values[]; };
layout(std430, binding = CG_PCG_BIND_P) restrict readonly buffer P { dvec2 p[]; };
layout(std430, binding = CG_PCG_BIND_Q) restrict writeonly buffer Q { dvec2 q[]; };
// clang-format on

int pair_bits, pair;
#define CG_BUNDLE dvec2
#define CG_ELEMENT(j) p[((j) << pair_bits) + pair]
#include "shaders/linalg/sliced_row.h"

void main()
{
    pair_bits = PAIR_BITS;
    pair = LANE & ((1 << pair_bits) - 1);
    int end = control.n << pair_bits;
    dvec2 curvature = dvec2(0);
    ivec2 next = locate_short_row(swept_pair(min(FIRST_PAIR, end - 1), pair_bits) >> pair_bits);
    for (int step = FIRST_PAIR; step < end; step += PAIR_STEP) {
        int at = swept_pair(step, pair_bits);
        ivec2 span = next;
        next = locate_short_row(swept_pair(min(step + PAIR_STEP, end - 1), pair_bits) >> pair_bits);
        dvec2 product = multiply_short_row(span);
        curvature += p[at] * product;
        q[at] = product;
    }
    store_group_sums(dvec4(curvature, 0, 0));
}
