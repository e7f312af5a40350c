// Pressures under uncertain demands and roughness. Over a duration, a sample's pressure is its least at a report time.
#pragma once
#include "water/study/uncertainty.h"

enum { CG_MAX_PERCENTILES = 16 };

// Takes the next sample, in order. Pressures are NaN where cut off, and everywhere if it did not converge.
typedef cg_status (*cg_sample_sink)(void *context, const cg_variation *variation, int sample, bool converged,
                                    const double *pressure_ft, cg_error *err);

typedef struct cg_montecarlo_request {
    cg_uncertainty uncertainty;
    int sample_count;
    double limit_ft;
    int node_count, percentile_count;
    const int *nodes; // [node_count] junctions
    double percentiles[CG_MAX_PERCENTILES];
    cg_sample_sink keep; // or NULL, and then no sample leaves the backend
    void *context;
} cg_montecarlo_request;

// Pressures are over the samples in which the node was supplied, and chances over all that converged.
typedef struct cg_montecarlo_row {
    int node;
    double demand_cfs, base_ft; // without uncertainty, at the study's time
    cg_moments moments;
    double percentiles_ft[CG_MAX_PERCENTILES];
    double chance_low, chance_cut_off; // to be cut off counts as low
} cg_montecarlo_row;

typedef struct cg_montecarlo {
    cg_montecarlo_row *rows; // [node_count], the study's
    cg_census census;        // a sample fails if one of the nodes is low while it has demand
} cg_montecarlo;

cg_status cg_montecarlo_run(cg_study *study, const cg_montecarlo_request *request, cg_montecarlo *out, cg_error *err);
