// A tariff as [ENERGY]'s global pattern, in place of every price that the file has.
#include "water/document/writing/structure.h"
#include "water/document/writing/writing.h"

enum { DAY_S = 86400, MOST_FACTORS = 1 << 22 };

static int cycle_s(const cg_tariff *tariff)
{
    return (tariff->clock_s[tariff->count - 1] / DAY_S + 1) * DAY_S;
}

// The time of the tariff at which the first period of every pattern begins.
static int first_clock_s(const cg_times *times, const cg_tariff *tariff)
{
    return (times->start_clock_s - times->pattern_start_s % cycle_s(tariff) + cycle_s(tariff)) % cycle_s(tariff);
}

// Before its first time, the tariff has its last price.
static double price_at(const cg_tariff *tariff, int clock_s)
{
    int low = 0;
    for (int high = tariff->count; low < high;) {
        const int middle = (low + high) / 2;
        if (tariff->clock_s[middle] <= clock_s)
            low = middle + 1;
        else
            high = middle;
    }
    return tariff->prices[(low > 0 ? low : tariff->count) - 1];
}

static int step_for(const cg_times *times, const cg_tariff *tariff)
{
    int step_s = cg_common_divisor(times->pattern_step_s, cycle_s(tariff));
    for (int i = 0; i < tariff->count; i++)
        if (tariff->prices[i] != tariff->prices[(i > 0 ? i : tariff->count) - 1])
            step_s = cg_common_divisor(step_s, tariff->clock_s[i] + cycle_s(tariff) - first_clock_s(times, tariff));
    return step_s;
}

static void drop_own_prices(cg_draft *draft)
{
    CG_EACH_LINE(line, draft, CG_INP_ENERGY)
    {
        const cg_inp *in = cg_draft_split(draft, line);
        const int property = in->field_count - 2;
        if (property > 0 && cg_inp_is(in, 0, "PUMP") &&
            (cg_inp_is(in, property, "PRICE") || cg_inp_is(in, property, "PATTern")))
            cg_draft_comment_out(draft, line);
    }
}

void cg_write_tariff(cg_draft *draft, const cg_model *model, const cg_tariff *tariff)
{
    const cg_times *times = &model->times;
    cg_writing w = {.draft = draft, .old = model, .now = model, .pattern_step_s = step_for(times, tariff)};
    const int count = cycle_s(tariff) / w.pattern_step_s;
    if (count + (double)times->pattern_step_s / w.pattern_step_s * model->factor_count > MOST_FACTORS)
        cg_draft_refuse(draft, "the tariff would need patterns of more than %d factors", MOST_FACTORS);
    double *prices = cg_draft_goes_on(draft) ? cg_draft_alloc(draft, (size_t)count, sizeof *prices) : NULL;
    if (!prices)
        return;
    for (int i = 0; i < count; i++)
        prices[i] = price_at(tariff, (first_clock_s(times, tariff) + i * w.pattern_step_s) % cycle_s(tariff));
    cg_write_pattern_step(&w);
    cg_write_patterns(&w);
    drop_own_prices(draft);
    cg_write_setting(&w, CG_INP_ENERGY, CG_FIELDS("GLOBal", "PRICE"), CG_FIELDS("1"));
    cg_write_setting(&w, CG_INP_ENERGY, CG_FIELDS("GLOBal", "PATTern"),
                     CG_FIELDS(cg_make_pattern(&w, prices, count, CG_NONE)));
}
