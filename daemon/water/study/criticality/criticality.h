// Criticality: what the customers lose while each link, or its isolation segment, is held closed.
#pragma once
#include "water/study/criticality/segments.h"

typedef struct cg_criticality_options {
    // Customers below it are affected. Unless the network is pressure-driven already, it is also the pressure at which
    // they get all of their demand, and at 0 they get none.
    double limit_ft;
    int link_count;
    const int *links;            // [link_count]
    const cg_segments *segments; // or NULL to close each link alone
} cg_criticality_options;

// Against the intact network. If the flows did not converge, the findings are NaN or CG_NONE.
typedef struct cg_outage {
    int link;
    double lost_cfs, lost_ft3; // the mean over the run, and the volume
    int affected_count;        // customers newly below the limit or cut off
    int cut_off_count;         // junctions, at the worst time
    double min_pressure_ft;    // among the customers that are still supplied
    int min_pressure_node;
    int segment_number, segment_link_count, valve_count; // with segments, which are numbered from 1
} cg_outage;

typedef struct cg_criticality {
    const cg_outage *outages; // [link_count], lasting as long as the study
    double intact_unmet_cfs;
    int low_count; // customers that are below the limit or cut off in the intact network
} cg_criticality;

cg_status cg_criticality_run(cg_study *study, const cg_criticality_options *options, cg_criticality *out,
                             cg_error *err);

// Two of its steps, for a study of one outage. Each changes the study's base scenario. The links must all differ.
cg_status cg_outage_make_pressure_driven(cg_study *study, double limit_ft, cg_error *err);
cg_status cg_outage_share_closure(cg_study *study, const int *links, int count, cg_error *err);
