// What sensors would see of a leak, at the study's time.
#pragma once
#include "water/study/study.h"

// A leak moves pressures by centimetres, which is within the error that a file's own ACCURACY may leave.
#define CG_LEAK_ACCURACY 1e-6

enum { CG_MAX_SENSORS = 1024 };

// Some picks, taken at the study's time in each of several scenarios, as changes from those of the base scenario.
typedef struct cg_probe {
    int pick_count;
    const cg_pick *picks;
    const double *base; // [pick_count], or NULL to take the picks as they are
    double *changes;    // scenario i has [i * stride .. + pick_count); NaN where cut off or not converged
    size_t stride;
    int failed_count; // added to
    bool *has_failed; // for each scenario, whether it did not converge; or NULL
} cg_probe;

cg_status cg_probe_run(cg_study *study, const cg_scenarios *scenarios, cg_probe *probe, cg_error *err);

// Fills base[pick_count] on the study's backend, whatever the rest of the probe says, and makes it the probe's.
cg_status cg_probe_base(cg_study *study, cg_probe *probe, double *base, cg_error *err);

// A leak of a constant flow at each of some junctions in turn. Its arrays are the study's.
typedef struct cg_leak_set {
    int count;
    int *first;     // [count + 1]
    cg_edit *edits; // [count] with the junction as `index` and the flow as `offset`
} cg_leak_set;

cg_status cg_leak_set_make(cg_study *study, const int *junctions, int count, double flow_cfs, cg_leak_set *out,
                           cg_error *err);
cg_scenarios cg_leak_scenarios(const cg_study *study, const cg_leak_set *leaks);

// The size of a leak when none is given: a share of the present demand.
double cg_leak_usual_cfs(const cg_study *study);

// Fills probe->changes with a row for each leak. Junctions that are cut off get NaN.
cg_status cg_signatures_run(cg_study *study, const cg_leak_set *leaks, cg_probe *probe, cg_error *err);
