// The energy that a run's pumps use, and its cost. Each instant's power holds until the next, or until the duration.
#pragma once
#include "water/model/model.h"
#include "water/simulation/instant.h"

typedef struct cg_pump_energy {
    double utilization_percent;         // of the time simulated
    double efficiency_percent, mean_kw; // over the time on line
    double kwh_per_volume;              // per million gallons or m3: EPANET's mean over time of power per flow
    double peak_kw, total_kwh, cost_per_day;
} cg_pump_energy;

typedef struct cg_energy_totals {
    double total_kwh, peak_kw;
    double demand_charge; // the rate times the peak
    double cost_per_day;  // of all pumps, with the demand charge
} cg_energy_totals;

typedef struct cg_energy cg_energy;

// The model is borrowed. NULL when out of memory.
cg_energy *cg_energy_create(const cg_model *model, int duration_s);
void cg_energy_destroy(cg_energy *energy); // accepts NULL

// Call with every instant in turn. A run that ends at time 0 counts as one hour.
void cg_energy_observe(cg_energy *energy, const cg_instant *instant);

cg_pump_energy cg_energy_of_pump(const cg_energy *energy, int pump);
cg_energy_totals cg_energy_total(const cg_energy *energy);
