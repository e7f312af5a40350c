// Where a run's water came from and went, as means over its steps.
#pragma once
#include "water/model/model.h"
#include "water/simulation/instant.h"

typedef enum cg_flow_part {
    CG_FLOW_INFLOW, // from reservoirs and negative demands
    CG_FLOW_CONSUMERS,
    CG_FLOW_EMITTERS,
    CG_FLOW_LEAKAGE,
    CG_FLOW_OUTFLOW, // the three above, and what enters reservoirs
    CG_FLOW_DEFICIT, // asked for and not delivered: for lack of pressure, or because it is cut off
    CG_FLOW_STORAGE, // net, into tanks
    CG_FLOW_PART_COUNT
} cg_flow_part;

extern const char *const cg_flow_part_names[CG_FLOW_PART_COUNT];

// Starts zeroed.
typedef struct cg_balance {
    int time_s;
    double elapsed_h;
    double latest_cfs[CG_FLOW_PART_COUNT], total_cfs_h[CG_FLOW_PART_COUNT];
} cg_balance;

// Call with every instant in turn.
void cg_balance_observe(cg_balance *balance, const cg_model *model, int duration_s, const cg_instant *instant);

double cg_balance_mean_cfs(const cg_balance *balance, cg_flow_part part);

// What left or was stored, over what entered or was drawn from storage; 1 when nothing moved.
double cg_balance_ratio(const cg_balance *balance);
