#include "water/simulation/cpu/engine.h"

#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
static const cg_engine *best_of(const cg_engine *portable, const cg_engine *avx2, const cg_engine *avx512)
{
    const char *cap = getenv("CGD_SIMD");
    if ((cap && strcmp(cap, "portable") == 0) || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return portable;
    bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    return has_avx512 && !(cap && strcmp(cap, "avx2") == 0) ? avx512 : avx2;
}
#define BEST_OF(kind) best_of(&kind##_portable, &kind##_avx2, &kind##_avx512)
#else
#define BEST_OF(kind) (&kind##_portable)
#endif

const cg_engine *cg_engine_for_one(void)
{
    return BEST_OF(cg_one);
}

const cg_engine *cg_engine_for_many(void)
{
    return BEST_OF(cg_many);
}
