#version 450
// The product with the pressure equation's matrix, read from the flags. An invocation takes every ROW_STEP-th cell.
// Every vector is zero outside the liquid. Binds the grid, the flags and what product.h does.
#include "shaders/fluid/prelude.h"
#include "shaders/linalg/product.h"

void main()
{
    int rows = begin_product(), up = grid.levels[0].stride;
    for (int c = FIRST_ROW; c < rows; c += ROW_STEP) {
        int sides = flags[c] >> CG_OPEN_SIDES_SHIFT, at = clamp(c, up, rows - 1 - up);
        double around = direction(at - 1) + direction(at + 1) + direction(at - up) + direction(at + up);
        store_product(c, sides > 0 ? sides * direction(c) - around : 0);
    }
    end_product();
}
