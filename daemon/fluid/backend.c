#include "fluid/backend.h"

#include <float.h>
#include <math.h>

enum { MAX_ITERATIONS = 300 };

cg_fluid_substep cg_fluid_plan_substep(const cg_fluid_step *step, int index)
{
    if (step->method == CG_FLUID_HEUN)
        return (cg_fluid_substep){step->step_s / (index + 1), -0.5 * index, index, 0, index + 1};
    // Legendre's recurrence, j P_j = (2j - 1) x P_{j-1} - (j - 1) P_{j-2}, at x = 1 + 2 step A / (s^2 + s).
    double j = index + 1, s = step->substeps;
    int next = 1 + index % 2;
    return (cg_fluid_substep){.step_s = step->step_s * (2 * j - 1) / j * 2 / (s * s + s),
                              .carry = (j - 1) / j,
                              .velocity = index < 1 ? 0 : 3 - next,
                              .earlier = index < 2 ? 0 : next,
                              .next = next};
}

cg_pcg_goal cg_fluid_begin_solve(cg_fluid_step *step)
{
    const int last_count = step->cg.count;
    step->cg.count = 0;
    return (cg_pcg_goal){.residual = fmax(step->tolerance * step->inflow_m_s, step->floor_m_s),
                         .unit = fmax(step->inflow_m_s, DBL_MIN),
                         .max_count = MAX_ITERATIONS,
                         .likely_count = last_count};
}
