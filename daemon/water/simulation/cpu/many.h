// The engine for a group of scenarios, one in each lane of a vector. Steps that branch are taken lane by lane.
// The including file names the result with CG_ENGINE.
#pragma once
#define CG_LANES_HERE CG_WIDTH
#include "water/simulation/cpu/prelude.h"

typedef cg_wide cg_real;

// The mask, and whether any of it is set, so that loops need not ask again.
typedef struct cg_lanes {
    cg_mask mask;
    bool any;
} cg_lanes;

#define LOAD(name, i) VECTOR_AT(STATE(name, i))
#define STORE(name, i, value) (LOAD(name, i) = (value))
#define PUT(name, i, value, chosen) STORE(name, i, cg_select_wide((chosen).mask, value, LOAD(name, i)))
#define WIDE(name, i) LOAD(name, i)
#define WIDE_STORE(name, i, value) STORE(name, i, value)
#define WIDE_PUT(name, i, value, chosen) PUT(name, i, value, chosen)
#define WIDE_TABLE(name, i) cg_splat(TABLE(name, i))
#define WIDE_AT(name, table, i) LOAD(name, TABLE(table, i))

#define CG_EACH_WIDE_OF(i, first, end, chosen) CG_EACH_OF (i, first, end, chosen)
#define CG_PER_LANE(value)                                                  \
    __extension__({                                                         \
        cg_real per_lane = {0};                                             \
        const cg_lane first_lane = s;                                       \
        _Pragma("GCC unroll 8") for (int lane = 0; lane < CG_WIDTH; lane++) \
        {                                                                   \
            const cg_lane s __attribute__((unused)) = first_lane + lane;    \
            per_lane[lane] = (value);                                       \
        }                                                                   \
        per_lane;                                                           \
    })
#define CG_LANES_WHERE(test) cg_lanes_of(CG_PER_LANE((test) ? 1.0 : 0.0) > 0.0)
#define cg_any_lane(s, chosen) ((chosen).any)
#define cg_has_any(chosen) ((chosen).any)
#define cg_in_any_lane(test) cg_any_set(test)
#define cg_uniform(x) cg_splat(x)
#define cg_real_log(x) cg_series_log(x)
#define cg_real_exp(x) cg_series_exp(x)
#define cg_my_value(s, x) ((x)[(s)->lane])
#define cg_my_sum(s, x) cg_my_value(s, x)
#define cg_my_max(s, x) cg_my_value(s, x)

CG_FN cg_lanes cg_lanes_of(cg_mask mask)
{
    return (cg_lanes){mask, cg_any_set(mask)};
}

CG_FN int cg_count_lanes(cg_lane s, cg_lanes chosen)
{
    (void)s;
    int count = 0;
    for (int lane = 0; lane < CG_WIDTH; lane++)
        count += chosen.mask[lane] != 0;
    return count;
}

#include "shaders/water/engine.h"
#include "water/simulation/cpu/feed.h"
#include "water/simulation/cpu/linear_steps.h"

#include "shaders/water/derivatives/derivatives.h"

__attribute__((noinline)) static void differentiate_group(cg_lane s)
{
    cg_differentiate(s);
}

static bool take_round(cg_lane s)
{
    const bool had_work = cg_round(s);
    if (had_work && CG_DIFFERENTIATES)
        differentiate_group(s);
    return had_work;
}

const cg_engine CG_ENGINE = {CG_WIDTH, take_round, factor_group, solve_group, NULL, NULL, NULL, .feed = feed_lane};
