// The engine for one scenario: cg_real is a double, and cg_wide spans neighbouring pipes or junctions.
// The including file names the result with CG_ENGINE.
#pragma once
#define CG_LANES_HERE 1
#define CG_ONE_LANE // whose vectors span the pipes, which branches would hinder
#include "water/simulation/cpu/prelude.h"

typedef double cg_real;
typedef bool cg_lanes;

#define LOAD(name, i) STATE(name, i)
#define STORE(name, i, value) (STATE(name, i) = (value))
#define PUT(name, i, value, chosen) ((void)(chosen), STORE(name, i, value))
#define WIDE(name, i) VECTOR_AT(STATE(name, i))
#define WIDE_STORE(name, i, value) (WIDE(name, i) = (value))
#define WIDE_PUT(name, i, value, chosen) ((void)(chosen), WIDE_STORE(name, i, value))
#define WIDE_TABLE(name, i) VECTOR_AT(TABLE(name, i))
#define WIDE_AT(name, table, i) cg_gather(s->state.name, &TABLE(table, i))

#define CG_EACH_WIDE_OF(i, first, end, chosen) \
    for (int i = (first), i##_end = (chosen) ? (end) : 0; i < i##_end; i += CG_WIDTH)
#define CG_LANES_WHERE(test) (test)
#define CG_PER_LANE(value) (value)
#define cg_any_lane(s, chosen) (chosen)
#define cg_has_any(chosen) (chosen)
#define cg_in_any_lane(test) (test)
#define cg_count_lanes(s, chosen) ((chosen) ? 1 : 0)
#define cg_uniform(x) (x)
#define cg_real_log(x) log(x)
#define cg_real_exp(x) exp(x)
#define cg_my_value(s, x) (x)
#define cg_my_sum(s, x) cg_sum_across(x)
#define cg_my_max(s, x) cg_max_across(x)

CG_FN cg_wide cg_gather(const double *values, const int *at)
{
    cg_wide gathered;
#pragma GCC unroll 8
    for (int i = 0; i < CG_WIDTH; i++)
        gathered[i] = values[at[i]];
    return gathered;
}

CG_FN double cg_sum_across(cg_wide x)
{
    double sum = 0.0;
    for (int i = 0; i < CG_WIDTH; i++)
        sum += x[i];
    return sum;
}

CG_FN double cg_max_across(cg_wide x)
{
    double most = x[0];
    for (int i = 1; i < CG_WIDTH; i++)
        most = cg_max(most, x[i]);
    return most;
}

#include "shaders/water/engine.h"
#include "shaders/water/round/split.h"
#include "water/simulation/cpu/feed.h"
#include "water/simulation/cpu/linear_steps.h"

static void finish(cg_lane s)
{
    cg_finish_split_trial(s, 0, true);
}

// A loop for each field, so that the choice among them is made once. Adding zero turns -0 into 0.
__attribute__((flatten)) static void read_field(cg_lane s, cg_field field, const int *place, const int *elements,
                                                int count, double scale, double *restrict out)
{
#define READ(number, ...)                                                         \
    case number:                                                                  \
        for (int i = 0; i < count; i++)                                           \
            out[i] = cg_field_value(s, number, place[elements[i]]) * scale + 0.0; \
        break;
    switch (field) {
        CG_FIELD_LIST(READ)
    default:
        break;
    }
#undef READ
}

const cg_engine CG_ENGINE = {1,      cg_round,         factor_group, solve_group, read_field, cg_begin_split_trial,
                             finish, .feed = feed_lane};
