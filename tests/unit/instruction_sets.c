#include "tests/unit/instruction_sets.h"

#include "water/simulation/cpu/engine.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct engines {
    const cg_engine *one, *many;
} engines;

// NULLs if this processor cannot run them.
static engines engines_of(const char *name)
{
    if (strcmp(name, "portable") == 0)
        return (engines){&cg_one_portable, &cg_many_portable};
#ifdef __x86_64__
    if (strcmp(name, "avx2") == 0 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return (engines){&cg_one_avx2, &cg_many_avx2};
    if (strcmp(name, "avx512") == 0 && __builtin_cpu_supports("avx512vl"))
        return (engines){&cg_one_avx512, &cg_many_avx512};
#endif
    return (engines){0};
}

static void announce(const char *name, const char *outcome)
{
    (void)fprintf(stderr, "Instruction set %s in %s: %s\n", name, criterion_current_suite->name, outcome);
}

void test_in_instruction_set(const char *name, void (*check)(void))
{
    const engines wanted = engines_of(name);
    if (!wanted.one) {
        announce(name, "NOT RUN, since this processor lacks it");
        cr_skip_test("this processor lacks %s", name);
    }
    setenv("CGD_SIMD", name, 1);
    cr_assert(cg_engine_for_one() == wanted.one && cg_engine_for_many() == wanted.many, "the engine is not that of %s",
              name);
    check();
    announce(name, "ran");
}
