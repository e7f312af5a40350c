#version 450
// The product with a sparse matrix in the form that daemon/linalg/sparse/sliced.h describes. An invocation multiplies every
// ROW_STEP-th row alone, then helps its workgroup with the long rows. Binds the matrix and what product_part.h does.
#include "shaders/linalg/product_part.h"

#define CG_BUNDLE double
#define CG_ELEMENT(j) direction(j)
#include "shaders/linalg/sliced_row.h"

void multiply_long_row(int row, int first, int end)
{
    double sum = 0;
    for (int at = first + LANE; at < end; at += CG_PCG_GROUP_SIZE)
        sum += values[at] * direction(columns[at]);
    sum = group_sum(dvec2(sum, 0)).x;
    if (LANE == 0)
        store_product(row, sum);
}

void main()
{
    int list = (row_count + CG_SLICE_ROWS - 1) / CG_SLICE_ROWS + 1;
    int long_rows = table[list];
    ivec2 next = locate_short_row(min(FIRST_ROW, row_count - 1));
    int rows = begin_part();
    for (int row = FIRST_ROW; row < rows; row += ROW_STEP) {
        ivec2 span = next;
        next = locate_short_row(min(row + ROW_STEP, rows - 1));
        bool is_long = values[span.x] == 0;
        double sum = multiply_short_row(span);
        if (!is_long)
            store_product(first_row + row, sum);
    }
    for (int k = GROUP; k < min(long_rows, rows); k += GROUPS)
        multiply_long_row(table[list + 2 * k + 2], table[list + 2 * k + 1], table[list + 2 * k + 3]);
    end_product();
}
