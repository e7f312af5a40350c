#include "water/study/calibrate/normal_equations.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

static bool is_wide(const cg_normal_equations *e)
{
    return e->parameter_count > e->reading_count;
}

static int side_of(const cg_normal_equations *e)
{
    return is_wide(e) ? e->reading_count : e->parameter_count;
}

static double *column_of(const cg_normal_equations *e, int parameter)
{
    return e->columns + (size_t)parameter * (size_t)e->reading_count;
}

static void multiply_row(void *context, int i)
{
    const cg_normal_equations *e = context;
    for (int j = 0; j <= i; j++)
        e->factor[(size_t)i * (size_t)e->parameter_count + (size_t)j] =
            cg_dot(column_of(e, i), column_of(e, j), e->reading_count);
}

cg_status cg_normal_factor(cg_normal_equations *equations, cg_error *err)
{
    cg_normal_equations *e = equations;
    const int side = side_of(e);
    memset(e->factor, 0, (size_t)side * (size_t)side * sizeof *e->factor);
    if (is_wide(e))
        CG_TRY(cg_covariance_add(&e->shift, e->factor, side, e->columns, NULL, e->parameter_count, err));
    else
        CG_TRY(cg_shift_run(&e->shift, side, multiply_row, e, err));
    return cg_covariance_factor(&e->shift, e->factor, side, err);
}

static void solve_factored(const double *l, int n, double *x)
{
    cg_whiten(l, n, x);
    for (int i = n - 1; i >= 0; i--) {
        const double *row = l + (size_t)i * (size_t)n;
        x[i] /= row[i];
        for (int j = 0; j < i; j++)
            x[j] -= row[j] * x[i];
    }
}

// Where A is wide, H^-1 = I - A' (I + A A')^-1 A.
void cg_normal_solve(const cg_normal_equations *equations, double *x)
{
    const cg_normal_equations *e = equations;
    if (!is_wide(e)) {
        solve_factored(e->factor, e->parameter_count, x);
        return;
    }
    double *image = memset(e->scratch, 0, (size_t)e->reading_count * sizeof *image);
    for (int i = 0; i < e->parameter_count; i++)
        for (int j = 0; j < e->reading_count; j++)
            image[j] += column_of(e, i)[j] * x[i];
    solve_factored(e->factor, e->reading_count, image);
    for (int i = 0; i < e->parameter_count; i++)
        x[i] -= cg_dot(column_of(e, i), image, e->reading_count);
}

// Leaves it at the head of the parameter's column.
static void find_variance(void *context, int i)
{
    const cg_normal_equations *e = context;
    double *x = column_of(e, i);
    for (int j = 0; j < e->parameter_count && !is_wide(e); j++)
        x[j] = j == i;
    cg_whiten(e->factor, side_of(e), x);
    const double square = cg_dot(x, x, side_of(e));
    x[0] = is_wide(e) ? fmax(1 - square, 0) : square;
}

cg_status cg_normal_variances(cg_normal_equations *equations, double *variances, cg_error *err)
{
    CG_TRY(cg_shift_run(&equations->shift, equations->parameter_count, find_variance, equations, err));
    for (int i = 0; i < equations->parameter_count; i++)
        variances[i] = *column_of(equations, i);
    return CG_OK;
}
