// The product of a short row of a sliced matrix (daemon/linalg/sparse/sliced.h) with a vector whose elements are of the
// type CG_BUNDLE, and which CG_ELEMENT(j) reads. Follows the declaration of `values`, and binds the rest of the matrix.
#ifndef CG_LINALG_SLICES_H
#define CG_LINALG_SLICES_H

// clang-format off
layout(std430, binding = CG_MATRIX_BIND_COLUMNS) restrict readonly buffer Columns { int columns[]; };
layout(std430, binding = CG_MATRIX_BIND_SLICES) restrict readonly buffer Slices { int table[]; };
// clang-format on

// Where a row's entries start, and how many they are. A kernel reads this a row ahead, so that it never waits for it.
ivec2 locate_short_row(int row)
{
    int slice = row / CG_SLICE_ROWS;
    return ivec2(table[slice] + row % CG_SLICE_ROWS, (table[slice + 1] - table[slice]) / CG_SLICE_ROWS);
}

// With a constant count the loops unroll, and all the reads are in flight together.
CG_BUNDLE multiply_entries(int at, const int count)
{
    int j[5];
    double a[5];
    for (int k = 0; k < count; k++) {
        j[k] = columns[at + k * CG_SLICE_ROWS];
        a[k] = values[at + k * CG_SLICE_ROWS];
    }
    CG_BUNDLE sum = CG_BUNDLE(0);
    for (int k = 0; k < count; k++)
        sum += a[k] * CG_ELEMENT(j[k]);
    return sum;
}

CG_BUNDLE multiply_short_row(ivec2 span)
{
    int at = span.x, left = span.y;
    CG_BUNDLE sum = CG_BUNDLE(0);
    for (; left > 5; left -= 4, at += 4 * CG_SLICE_ROWS)
        sum += multiply_entries(at, 4);
    if (left == 5)
        sum += multiply_entries(at, 5);
    else if (left == 4)
        sum += multiply_entries(at, 4);
    else if (left == 3)
        sum += multiply_entries(at, 3);
    else if (left == 2)
        sum += multiply_entries(at, 2);
    else
        sum += multiply_entries(at, 1);
    return sum;
}

#endif
