// What the products with a stored matrix share. A matrix is cut by rows into parts, each multiplied by a dispatch of
// its own with the same number of workgroups.
#ifndef CG_LINALG_PART_H
#define CG_LINALG_PART_H
#include "shaders/linalg/product.h"
#include "shaders/linalg/row_operations.h"

// clang-format off
layout(std430, binding = CG_MATRIX_BIND_VALUES) restrict readonly buffer Values { double values[]; };
// clang-format on

layout(location = CG_ROWS_UNIFORM_FIRST) uniform int first_row;
layout(location = CG_ROWS_UNIFORM_COUNT) uniform int row_count;

// As begin_product, but counts this part's rows, and carries on the sum that the parts before it left.
int begin_part()
{
    int rows = min(begin_product(), row_count);
    if (first_row > 0 && LANE == 0)
        curvature = curvature_sums[GROUP];
    return rows;
}

#endif
