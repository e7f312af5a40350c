// A scenario's `tariff`.
#include "methods/scenario/structure.h"

#include <math.h>
#include <string.h>

static const double most_time_s = 366 * 86400.0, most_price = 1e12;

static cg_status check_row(const cg_params *params, const double *times, const double *prices, size_t i, cg_error *err)
{
    if (!(times[i] >= 0 && times[i] < most_time_s) || fabs(remainder(times[i], 60)) > 1e-3)
        return cg_params_fail(params, "time", err,
                              "must be whole minutes after midnight, within a year; not %g seconds", times[i]);
    if (i > 0 && !(round(times[i]) > round(times[i - 1])))
        return cg_params_fail(params, "time", err, "must rise, but row %zu is no later than the one before", i + 1);
    if (!(fabs(prices[i]) <= most_price))
        return cg_params_fail(params, "price", err, "needs a number in row %zu", i + 1);
    return CG_OK;
}

// Tariffs are often listed from the morning on, and so go round midnight once.
static size_t find_earliest(const cg_doubles *times)
{
    for (size_t i = 1; i < times->count; i++)
        if (times->values[i] < times->values[i - 1] && times->values[times->count - 1] < times->values[0])
            return i;
    return 0;
}

// A last row at 24:00 is that day's midnight, unless it begins a second day with a price of its own.
static void fold_midnight(int *clock_s, double *prices, int *count)
{
    const int day_s = 86400, last = *count - 1;
    const double price = prices[last];
    if (clock_s[last] != day_s)
        return;
    if (clock_s[0] == 0) {
        *count -= last > 1 && (price == prices[0] || price == prices[last - 1]);
        return;
    }
    memmove(clock_s + 1, clock_s, (size_t)last * sizeof *clock_s);
    memmove(prices + 1, prices, (size_t)last * sizeof *prices);
    clock_s[0] = 0;
    prices[0] = price;
}

cg_status cg_tariff_param(const cg_params *scenario, cg_tariff *out, cg_error *err)
{
    cg_params params;
    cg_doubles times, prices;
    *out = (cg_tariff){0};
    CG_TRY(cg_params_object(scenario, "tariff", &params, err));
    if (!params.json)
        return CG_OK;
    CG_TRY(cg_params_doubles(&params, "time", &times, err));
    CG_TRY(cg_params_doubles(&params, "price", &prices, err));
    const size_t count = times.count, earliest = find_earliest(&times);
    if (count == 0 || prices.count != count)
        return cg_params_fail(&params, "price", err, "must have a value for each time, and at least one");
    double *sorted = cg_call_alloc(params.call, 2 * count, sizeof *sorted, err);
    int *clock_s = cg_call_alloc(params.call, count, sizeof *clock_s, err);
    if (!sorted || !clock_s)
        return err->status;
    for (size_t i = 0; i < count; i++) {
        sorted[i] = times.values[(earliest + i) % count];
        sorted[count + i] = prices.values[(earliest + i) % count];
        CG_TRY(check_row(&params, sorted, sorted + count, i, err));
        clock_s[i] = (int)round(sorted[i]);
    }
    *out = (cg_tariff){(int)count, clock_s, sorted + count};
    fold_midnight(clock_s, sorted + count, &out->count);
    return CG_OK;
}
