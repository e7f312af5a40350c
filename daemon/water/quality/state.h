// What the parts of the water quality solver share, and the steps that they offer each other.
#pragma once
#include "water/quality/constants.h"
#include "water/quality/kinetics.h"
#include "water/quality/mixing.h"
#include "water/quality/order.h"
#include "water/quality/quality.h"
#include "water/quality/quirks.h"
#include "water/quality/segments.h"
#include "water/quality/wall.h"

typedef struct cg_quality_node {
    double quality;
    double demand_cfs;    // of a junction; negative when water enters
    double strength;      // of its source in this hydraulic step
    bool is_plain;        // a junction that has no source and is not traced
    bool has_still_links; // none of its links has a direction
    bool is_idle;         // such a junction, if no consumer draws water at it or through it
    int feeder;           // workspace: the link of its largest inflow
    double own_share;     // while idle: where its quality lies between the least and the most beside it; NaN at first
} cg_quality_node;

typedef struct cg_quality_link {
    int8_t outlet;       // where its queue's outlet truly lies: 1 at the end node, -1 at the start node
    int flowed_until_s;  // of a link without direction; CG_NONE if it never had one
    double trickled_ft3; // backwards, since then
} cg_quality_link;

// One visit, with its place in the order's lists of links.
typedef struct cg_stop {
    cg_visit visit;
    const int *inflows, *outflows;
} cg_stop;

typedef struct cg_mass_totals {
    double initial, inflow, outflow, reacted;
    double bulk, wall, tank, source; // from the report start on
} cg_mass_totals;

struct cg_quality {
    const cg_model *model;
    cg_task *task;
    cg_quirk_log *quirks; // NULL in a corrected run
    double least_effect;  // of a quirk that is noted: the file's TOLERANCE, or rounding error
    int duration_s, report_start_s;
    int time_s;           // up to which the water has moved; -1 before the first instant
    bool is_inert;        // no substance is present and none can appear
    bool is_reacting;     // water age, or a chemical with any reaction coefficient
    bool can_be_negative; // a source may take a quality below 0
    bool is_reporting;    // the hydraulic step in hand counts towards the mean rates
    size_t unpolled_work;
    int untrimmed_steps;

    cg_quality_node *nodes; // [node_count]
    cg_quality_link *links; // [link_count]
    cg_mixer *mixers;       // [tank_count] unused for reservoirs
    cg_queues queues;       // of the links, then of the tanks
    cg_order order;
    double total_flow_cfs; // the sum of the sizes of all flows
    double in_links_ft3;   // the water that all links hold

    // Water in pipes ages all at once: links store an age less this clock, which stays 0 for a chemical or a trace.
    double clock_h;
    int *ageless; // [ageless_count] the links whose water does not age
    int ageless_count;
    cg_reactor *reactors; // [reactor_count] pipes, then tanks
    int reactor_count, pipe_reactor_count;
    cg_wall *walls;           // [pipe_reactor_count]
    cg_wall_model wall_model; // its model is NULL when no wall reacts
    int *reactor_of_link;     // [link_count] or CG_NONE
    double reacted_for_s;     // the length of the latest quality step

    int *trickles; // [trickle_count] links whose flow is backwards, but too small for a direction
    int trickle_count;
    struct cg_missing_water *missing; // [missing_count] pipes with a check valve that have not been noted yet
    int missing_count;

    cg_mass_totals mass;
};

// check_valves.c
cg_status cg_check_valves_init(cg_quality *quality, cg_error *err); // once the nodes have their qualities
void cg_check_valves_step(cg_quality *quality, double step_s);

// directions.c
void cg_directions_set(cg_quality *quality, const cg_instant *instant);
void cg_directions_watch_trickles(cg_quality *quality, int step_s); // after a hydraulic step

// idle.c
void cg_idle_find(cg_quality *quality, const cg_instant *instant, bool has_new_directions);
// EPANET's quality for a junction that no water reaches, by which it goes on reacting.
double cg_idle_mean_of_ends(const cg_quality *quality, cg_stop at);
// Corrects an idle junction's new quality, or notes that it is not that of its own water.
void cg_idle_settle(cg_quality *quality, cg_stop at, double before, double step_s);
void cg_idle_watch_unvisited(cg_quality *quality); // while there is no order of visits

// reactions.c
cg_status cg_reactions_init(cg_quality *quality, cg_error *err);
// Without its wall terms, which follow from *wall and the flow.
cg_kinetics cg_reactions_of_pipe(cg_quality *quality, const cg_link *pipe, cg_wall *wall);
void cg_reactions_set_flows(cg_quality *quality); // after the links' flows change
void cg_reactions_step(cg_quality *quality, double step_s);

// sources.c
bool cg_source_is_present(const cg_model *model, int node);
bool cg_sources_can_be_negative(const cg_model *model);
void cg_sources_set_time(cg_quality *quality, int time_s);
// Applies a node's source or tracer to one quality step's outflow, and returns the quality of that outflow.
double cg_source_apply(cg_quality *quality, int index, double outflow_ft3, double step_s);

// transport.c
void cg_transport_step(cg_quality *quality, double step_s);

static inline void cg_quality_note(cg_quality *quality, int quirk, int element)
{
    cg_quirk_log_note(quality->quirks, quirk, quality->time_s, element);
}

static inline bool cg_quality_differs(const cg_quality *quality, double a, double b)
{
    return fabs(a - b) > quality->least_effect;
}

static inline bool cg_holds_water(const cg_model *model, int link)
{
    return model->links[link].type == CG_PIPE ||
           (model->links[link].type == CG_CHECK_VALVE && model->options.corrected);
}

static inline double cg_pipe_volume_ft3(const cg_link *pipe)
{
    return 0.785398 * pipe->length_ft * (pipe->diameter_ft * pipe->diameter_ft);
}

static inline bool cg_quality_is_reservoir(const cg_model *model, int node)
{
    return node >= model->junction_count && model->tanks[node - model->junction_count].area_ft2 == 0;
}

static inline bool cg_quality_is_traced(const cg_model *model, int node)
{
    return model->quality.mode == CG_QUALITY_TRACE && node == model->quality.trace_node;
}
