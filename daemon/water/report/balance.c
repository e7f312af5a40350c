#include "water/report/balance.h"
#include "water/report/weight.h"

#include <math.h>
#include <string.h>

const char *const cg_flow_part_names[CG_FLOW_PART_COUNT] = {"inflow",  "consumers", "emitters", "leakage",
                                                            "outflow", "deficit",   "storage"};

typedef double pair __attribute__((vector_size(16)));
typedef long long pair_bits __attribute__((vector_size(16)));

typedef struct sums {
    double net, magnitude;
} sums;

// In four interleaved parts, so that the additions overlap.
static sums sum(const double *values, int count)
{
    const pair_bits no_sign = {0x7fffffffffffffff, 0x7fffffffffffffff};
    pair net[2] = {{0}};
    pair magnitude[2] = {{0}};
    int i = 0;
    for (; i + 4 <= count; i += 4) {
        pair low = {values[i], values[i + 1]};
        pair high = {values[i + 2], values[i + 3]};
        net[0] += low;
        net[1] += high;
        magnitude[0] += (pair)((pair_bits)low & no_sign);
        magnitude[1] += (pair)((pair_bits)high & no_sign);
    }
    net[0] += net[1];
    magnitude[0] += magnitude[1];
    sums total = {net[0][0] + net[0][1], magnitude[0][0] + magnitude[0][1]};
    for (; i < count; i++) {
        total.net += values[i];
        total.magnitude += fabs(values[i]);
    }
    return total;
}

static void measure_junctions(const cg_model *model, const cg_instant *instant, double *cfs)
{
    const int count = model->junction_count;
    bool all_as_asked = !model->options.pressure_driven && instant->cut_off_count == 0;
    if (instant->emitter_cfs)
        cfs[CG_FLOW_EMITTERS] = sum(instant->emitter_cfs, count).net;
    if (instant->leakage_cfs)
        cfs[CG_FLOW_LEAKAGE] = sum(instant->leakage_cfs, count).net;
    if (all_as_asked) {
        sums required = sum(instant->required_cfs, count);
        cfs[CG_FLOW_CONSUMERS] = (required.magnitude + required.net) / 2;
        cfs[CG_FLOW_INFLOW] = (required.magnitude - required.net) / 2;
        return;
    }
    for (int i = 0; i < count; i++) {
        double delivered_cfs = instant->demand_cfs[i] - (instant->emitter_cfs ? instant->emitter_cfs[i] : 0) -
                               (instant->leakage_cfs ? instant->leakage_cfs[i] : 0);
        if (delivered_cfs < 0)
            cfs[CG_FLOW_INFLOW] -= delivered_cfs;
        else
            cfs[CG_FLOW_CONSUMERS] += delivered_cfs;
        if (instant->required_cfs[i] > 0 && instant->required_cfs[i] > delivered_cfs)
            cfs[CG_FLOW_DEFICIT] += instant->required_cfs[i] - delivered_cfs;
    }
}

static void measure(const cg_model *model, const cg_instant *instant, double *cfs)
{
    memset(cfs, 0, CG_FLOW_PART_COUNT * sizeof *cfs);
    measure_junctions(model, instant, cfs);
    cfs[CG_FLOW_OUTFLOW] = cfs[CG_FLOW_CONSUMERS] + cfs[CG_FLOW_EMITTERS] + cfs[CG_FLOW_LEAKAGE];
    for (int i = 0; i < model->tank_count; i++) {
        double inflow_cfs = instant->demand_cfs[model->junction_count + i];
        if (model->tanks[i].area_ft2 > 0)
            cfs[CG_FLOW_STORAGE] += inflow_cfs;
        else
            cfs[inflow_cfs > 0 ? CG_FLOW_OUTFLOW : CG_FLOW_INFLOW] += fabs(inflow_cfs);
    }
}

static void accumulate(cg_balance *balance, double span_h)
{
    balance->elapsed_h += span_h;
    for (int part = 0; part < CG_FLOW_PART_COUNT; part++)
        balance->total_cfs_h[part] += balance->latest_cfs[part] * span_h;
}

void cg_balance_observe(cg_balance *balance, const cg_model *model, int duration_s, const cg_instant *instant)
{
    accumulate(balance, cg_weight_h(balance->time_s, instant, duration_s));
    balance->time_s = instant->time_s;
    measure(model, instant, balance->latest_cfs);
    if (cg_is_only_instant(instant))
        accumulate(balance, 1);
}

double cg_balance_mean_cfs(const cg_balance *balance, cg_flow_part part)
{
    return balance->elapsed_h > 0 ? balance->total_cfs_h[part] / balance->elapsed_h : 0;
}

double cg_balance_ratio(const cg_balance *balance)
{
    const double *total = balance->total_cfs_h;
    double in = total[CG_FLOW_INFLOW] + fmax(-total[CG_FLOW_STORAGE], 0);
    double out = total[CG_FLOW_OUTFLOW] + fmax(total[CG_FLOW_STORAGE], 0);
    if (in == out)
        return 1;
    return in > 0 ? out / in : 0;
}
