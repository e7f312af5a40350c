// Scenarios whose cells are drawn at random where they are solved, and never stored or sent.
#pragma once
#include "shaders/water/sampling/draws.h"

typedef struct cg_draws {
    int seed;
    int first_sample; // the number of scenario 0, so that a part of a batch draws what the whole would
    int law_count;
    const double *levels; // [law_count * CG_DRAW_LEVELS] each distribution as equally likely values
    const int *laws;      // [column_count] each column's distribution
} cg_draws;

// The cells of one scenario, as either backend draws them.
void cg_draws_fill(const cg_draws *draws, int scenario, int column_count, double *cells);
