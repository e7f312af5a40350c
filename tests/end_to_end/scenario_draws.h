// Seeded scenarios of every kind, each with the .inp file that says the same.
#pragma once
#include "water/model/model.h"

#include <stdint.h>

typedef struct test_draw {
    const char *scenario; // as JSON; NULL if the network has nothing that this kind can change
    const char *inp;
} test_draw;

extern const int test_draw_kind_count;

// `model` is what `inp` reads as. Timed changes fall within the first three pattern steps.
test_draw test_draw_scenario(const char *inp, const cg_model *model, int kind, uint64_t seed);
