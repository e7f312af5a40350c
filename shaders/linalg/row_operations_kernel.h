// One of the operations of row_operations.h, on several vectors whose elements are interleaved. A team of invocations
// forms one CG_BUNDLE of the result, which is an element of one vector or of neighbouring ones. The teams of one row
// lie side by side, so they read each entry of the matrix together. Binds one part of the matrix, the vectors and the
// weights.
#ifndef CG_LINALG_ROWS_KERNEL_H
#define CG_LINALG_ROWS_KERNEL_H
#include "shaders/linalg/pcg_layout.h"
#include "shaders/linalg/row_operations.h"

layout(local_size_x = CG_PCG_GROUP_SIZE) in;

// clang-format off
layout(std430, binding = CG_MATRIX_BIND_VALUES) restrict readonly buffer Values { double values[]; };
layout(std430, binding = CG_MATRIX_BIND_COLUMNS) restrict readonly buffer Columns { int columns[]; };
layout(std430, binding = CG_MATRIX_BIND_SLICES) restrict readonly buffer Table { int table[]; };
layout(std430, binding = CG_ROWS_BIND_X) restrict readonly buffer X { CG_BUNDLE x[]; };
layout(std430, binding = CG_ROWS_BIND_B) restrict buffer B { CG_BUNDLE b[]; };
layout(std430, binding = CG_ROWS_BIND_Y) restrict buffer Y { CG_BUNDLE y[]; };
layout(std430, binding = CG_ROWS_BIND_WEIGHTS) restrict readonly buffer W { double weights[]; };
// clang-format on

layout(location = CG_ROWS_UNIFORM_FIRST) uniform int first_row;
layout(location = CG_ROWS_UNIFORM_COUNT) uniform int row_count;
layout(location = CG_ROWS_UNIFORM_FORM) uniform int form;
layout(location = CG_ROWS_UNIFORM_LENGTH) uniform int dense_length;

#define OPERATION (form & 15)
#define LAYOUT ((form >> 4) & 15)
#define WIDTH_BITS ((form >> 8) & 15)
#define TEAM_BITS (form >> 12)

shared CG_BUNDLE parts[CG_PCG_GROUP_SIZE];

// Where a row's entries start and end, and the distance between them.
ivec3 locate(int row)
{
    if (LAYOUT == CG_ROWS_DENSE)
        return ivec3(row * dense_length, (row + 1) * dense_length, 1);
    if (LAYOUT == CG_ROWS_COMPRESSED)
        return ivec3(table[row] - table[0], table[row + 1] - table[0], 1);
    int first = table[row / CG_SLICE_ROWS] + row % CG_SLICE_ROWS;
    if (LAYOUT == CG_ROWS_SHORT || values[first] != 0)
        return ivec3(first, table[row / CG_SLICE_ROWS + 1], CG_SLICE_ROWS);
    int listed = (row_count + CG_SLICE_ROWS - 1) / CG_SLICE_ROWS + 2 + 2 * columns[first];
    return ivec3(table[listed], table[listed + 2], 1);
}

CG_BUNDLE multiply(int row, int member, int vector)
{
    ivec3 span = locate(row);
    int stride = span.z << TEAM_BITS;
    CG_BUNDLE sum = CG_BUNDLE(0);
    // Four entries a turn keep enough reads in flight; the last entry stands in for those past the end.
    for (int next = span.x + member * span.z; next < span.y; next += 4 * stride) {
        ivec4 at = next + stride * ivec4(0, 1, 2, 3);
        bvec4 inside = lessThan(at, ivec4(span.y));
        at = mix(ivec4(next), at, inside);
        ivec4 j = at - span.x;
        if (LAYOUT != CG_ROWS_DENSE)
            j = ivec4(columns[at.x], columns[at.y], columns[at.z], columns[at.w]);
        j = (j << WIDTH_BITS) + vector;
        dvec4 a = mix(dvec4(0), dvec4(values[at.x], values[at.y], values[at.z], values[at.w]), inside);
        sum += a.x * x[j.x] + a.y * x[j.y] + a.z * x[j.z] + a.w * x[j.w];
    }
    return sum;
}

void main()
{
    int lane = int(gl_LocalInvocationID.x), group = int(gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x);
    int vector = lane & ((1 << WIDTH_BITS) - 1), member = (lane >> WIDTH_BITS) & ((1 << TEAM_BITS) - 1);
    int row = group * (CG_PCG_GROUP_SIZE >> (WIDTH_BITS + TEAM_BITS)) + (lane >> (WIDTH_BITS + TEAM_BITS));
    int at = ((first_row + row) << WIDTH_BITS) + vector;
    bool stores = row < row_count && member == 0;

    // What the product will be joined with is read first, so that it is in flight meanwhile.
    CG_BUNDLE given = CG_BUNDLE(0);
    if (stores && OPERATION != CG_ROWS_PRODUCT && OPERATION != CG_ROWS_RESTRICT)
        given = OPERATION == CG_ROWS_ADD ? y[at] : b[at];
    double weight = stores && OPERATION >= CG_ROWS_SMOOTH ? weights[first_row + row] : 0.0LF;

    CG_BUNDLE sum = row < row_count && OPERATION != CG_ROWS_SCALE ? multiply(row, member, vector) : CG_BUNDLE(0);
    if (TEAM_BITS > 0) {
        parts[lane] = sum;
        barrier(); // every member's part is written
        for (int k = 1; member == 0 && k < 1 << TEAM_BITS; k++)
            sum += parts[lane + (k << WIDTH_BITS)];
    }
    if (!stores)
        return;
    if (OPERATION == CG_ROWS_RESTRICT)
        b[at] = sum;
    if (OPERATION == CG_ROWS_RESIDUAL)
        y[at] = given - sum;
    else if (OPERATION == CG_ROWS_SMOOTH)
        y[at] = x[at] + weight * (given - sum);
    else if (OPERATION >= CG_ROWS_RESTRICT)
        y[at] = weight * (given + sum);
    else
        y[at] = given + sum;
}

#endif
