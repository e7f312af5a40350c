#version 450
// The product with a dense matrix stored by rows. A workgroup takes CG_DENSE_ROWS rows at a time, and an invocation
// every CG_PCG_GROUP_SIZE-th column of them. Binds the matrix and what product_part.h does.
#include "shaders/linalg/product_part.h"

void main()
{
    int n = control.n, rows = begin_part();
    for (int row = GROUP * CG_DENSE_ROWS; row < rows; row += GROUPS * CG_DENSE_ROWS) {
        ivec4 start = min(row + ivec4(0, 1, 2, 3), rows - 1) * n; // the last row stands in for those past the end
        dvec4 sums = dvec4(0);
        for (int j = LANE; j < n; j += CG_PCG_GROUP_SIZE) {
            ivec4 at = start + j;
            sums += dvec4(values[at.x], values[at.y], values[at.z], values[at.w]) * direction(j);
        }
        sums.xy = group_sum(sums.xy);
        sums.zw = group_sum(sums.zw);
        if (LANE < CG_DENSE_ROWS && row + LANE < rows)
            store_product(first_row + row + LANE, sums[LANE]);
    }
    end_product();
}
