#include "water/report/energy.h"
#include "water/report/weight.h"

#include <math.h>
#include <stdlib.h>

typedef struct meter {
    bool on_line; // this and the next four are the latest instant's
    double kw, efficiency, price_per_kwh, kw_per_cfs;
    double on_line_h, kwh, efficiency_h, kwh_per_cfs, cost, peak_kw;
} meter;

struct cg_energy {
    const cg_model *model;
    int duration_s, time_s;
    double elapsed_h, peak_kw;
    meter meters[]; // [pump_count]
};

cg_energy *cg_energy_create(const cg_model *model, int duration_s)
{
    cg_energy *energy = calloc(1, sizeof *energy + (size_t)model->pump_count * sizeof(meter));
    if (energy) {
        energy->model = model;
        energy->duration_s = duration_s;
    }
    return energy;
}

void cg_energy_destroy(cg_energy *energy)
{
    free(energy);
}

static void accumulate(cg_energy *energy, double span_h)
{
    if (span_h <= 0)
        return;
    double total_kw = 0;
    for (int i = 0; i < energy->model->pump_count; i++) {
        meter *m = &energy->meters[i];
        if (!m->on_line)
            continue;
        m->on_line_h += span_h;
        m->kwh += m->kw * span_h;
        m->efficiency_h += m->efficiency * span_h;
        m->kwh_per_cfs += m->kw_per_cfs * span_h;
        m->cost += m->price_per_kwh * m->kw * span_h;
        m->peak_kw = m->kw > m->peak_kw ? m->kw : m->peak_kw;
        total_kw += m->kw;
    }
    energy->elapsed_h += span_h;
    energy->peak_kw = fmax(energy->peak_kw, total_kw);
}

void cg_energy_observe(cg_energy *energy, const cg_instant *instant)
{
    accumulate(energy, cg_weight_h(energy->time_s, instant, energy->duration_s));
    energy->time_s = instant->time_s;
    for (int i = 0; i < energy->model->pump_count; i++) {
        meter *m = &energy->meters[i];
        int link = energy->model->pumps[i].link;
        m->on_line = instant->state[link] > CG_CLOSED && instant->pump_efficiency[i] > 0; // 0 if it is cut off
        if (!m->on_line)
            continue;
        m->kw = instant->pump_kw[i];
        m->efficiency = instant->pump_efficiency[i];
        m->price_per_kwh = instant->pump_price[i];
        m->kw_per_cfs = m->kw / fmax(fabs(instant->flow_cfs[link]), 1e-6);
    }
    if (cg_is_only_instant(instant))
        accumulate(energy, 1);
}

cg_pump_energy cg_energy_of_pump(const cg_energy *energy, int pump)
{
    const meter *m = &energy->meters[pump];
    if (m->on_line_h <= 0)
        return (cg_pump_energy){0};
    // What one cfs delivers in an hour, with EPANET's rounded factors.
    double volume_per_cfs_h = energy->model->units.si ? 28.317 * 3600 / 1000 : 448.831 * 60 / 1e6;
    return (cg_pump_energy){
        .utilization_percent = 100 * (m->on_line_h / energy->elapsed_h),
        .efficiency_percent = 100 * m->efficiency_h / m->on_line_h,
        .mean_kw = m->kwh / m->on_line_h,
        .kwh_per_volume = m->kwh_per_cfs / m->on_line_h / volume_per_cfs_h,
        .peak_kw = m->peak_kw,
        .total_kwh = m->kwh,
        .cost_per_day = m->cost * 24 / energy->elapsed_h,
    };
}

cg_energy_totals cg_energy_total(const cg_energy *energy)
{
    double demand_charge = energy->peak_kw * energy->model->demand_charge_per_kw;
    cg_energy_totals totals = {
        .peak_kw = energy->peak_kw, .demand_charge = demand_charge, .cost_per_day = demand_charge};
    for (int i = 0; i < energy->model->pump_count; i++) {
        cg_pump_energy pump = cg_energy_of_pump(energy, i);
        totals.total_kwh += pump.total_kwh;
        totals.cost_per_day += pump.cost_per_day;
    }
    return totals;
}
