// A chunk of the samples that a Monte Carlo study was asked to keep. Everything is borrowed.
#pragma once
#include "proto/frame.h"

typedef struct cg_sample_chunk {
    const cJSON *columns; // their names; NULL but in the first chunk
    long long first_sample;
    size_t row_count, column_count;
    const double *values; // [row_count][column_count]
} cg_sample_chunk;
