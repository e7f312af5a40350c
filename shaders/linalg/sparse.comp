#version 450
// The product with a sparse matrix in the form that daemon/linalg/sliced.h describes. An invocation multiplies every
// ROW_STEP-th row alone, then helps its workgroup with the long rows. Binds the matrix and what part.h does.
#include "shaders/linalg/part.h"

layout(std430, binding = CG_MATRIX_BIND_COLUMNS) restrict readonly buffer Columns { int columns[]; };
layout(std430, binding = CG_MATRIX_BIND_SLICES) restrict readonly buffer Slices { int table[]; };

void multiply_short_row(int row)
{
    int slice = row / CG_SLICE_ROWS;
    int first = table[slice] + row % CG_SLICE_ROWS;
    int end = table[slice + 1];
    bool is_long = values[first] == 0;
    double sum = 0;
    int at = first;
    // Four entries a turn keep enough reads in flight to hide the memory's latency.
    const int S = CG_SLICE_ROWS;
    for (; at + 3 * S < end; at += 4 * S) {
        ivec4 j = ivec4(columns[at], columns[at + S], columns[at + 2 * S], columns[at + 3 * S]);
        dvec4 a = dvec4(values[at], values[at + S], values[at + 2 * S], values[at + 3 * S]);
        sum += dot(a, dvec4(direction(j.x), direction(j.y), direction(j.z), direction(j.w)));
    }
    for (; at < end; at += S)
        sum += values[at] * direction(columns[at]);
    if (!is_long)
        store_product(first_row + row, sum);
}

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
    int rows = begin_part();
    for (int row = FIRST_ROW; row < rows; row += ROW_STEP)
        multiply_short_row(row);
    for (int k = GROUP; k < min(long_rows, rows); k += GROUPS)
        multiply_long_row(table[list + 2 * k + 2], table[list + 2 * k + 1], table[list + 2 * k + 3]);
    end_product();
}
