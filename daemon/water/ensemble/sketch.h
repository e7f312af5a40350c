// A plan while it is being written, and what the parts that write it offer each other. Operations are still in the
// order of time, and a term names the operation that it reads.
#pragma once
#include "water/ensemble/plan.h"
#include "water/quality/order.h"
#include "water/quality/wall.h"

// Some water, whose quality was made by an operation and has since aged or reacted with its vessel.
typedef struct cg_water {
    double volume_ft3;
    double mark; // the vessel's history when it entered: subtracted from that for an age, else multiplied by it
    int made_by;
} cg_water;

// A link or a tank: a queue of water, from the outlet or oldest end, in a ring.
typedef struct cg_vessel {
    cg_water *ring; // [room], a power of two
    int head, count, room;
    double history;    // the hours that it has aged, or the product of the shares that its reactions have left
    double rate_per_s; // of its reactions in this hydraulic step
    double flow_cfs;   // of a link: the size of its flow
    int flowed_until_s;
} cg_vessel;

typedef struct cg_sketch_node {
    int made_by;  // its latest quality
    int initial;  // and its first
    int feeder;   // workspace: the link of its largest inflow
    bool is_idle; // in a corrected run: a junction without flow, at which and through which nobody draws water
    bool is_full; // a tank, at the start of the hydraulic step
} cg_sketch_node;

typedef struct cg_sketch {
    const cg_ensemble_options *options;
    const cg_model *model;
    cg_task *task;
    cg_error failure; // of the first allocation that failed, after which nothing is added; CG_OK until then
    cg_ensemble_plan *plan;
    int operation_room, term_room, weight_room, step_room, flow_room;
    int open_term; // the first of the operation in hand

    bool is_age, is_reacting;
    cg_sketch_node *nodes; // [node_count]
    cg_vessel *vessels;    // [link_count + tank_count]
    cg_order order;
    cg_wall_model wall_model;
} cg_sketch;

enum { CG_MADE_ONE = 0 }; // the first operation gives 1

// sketch.c

// Makes room for `count` elements in a growing array. False, with the reason in sketch->failure, if there is none.
bool cg_sketch_grow(cg_sketch *sketch, void *array_pointer, int *room, size_t count, size_t element_bytes);
void cg_sketch_add(cg_sketch *sketch, int made_by, double weight); // a term of the operation in hand
void cg_sketch_add_water(cg_sketch *sketch, const cg_vessel *vessel, const cg_water *water, double weight);
// Divides the terms by `total`, ends the operation in the latest step, and returns its number.
int cg_sketch_close(cg_sketch *sketch, double total, int role, int node);
void cg_sketch_close_result(cg_sketch *sketch, double total, int role, int node, int result);

cg_water cg_vessel_fresh(const cg_sketch *sketch, const cg_vessel *vessel, int made_by, double volume_ft3);
void cg_vessel_pour(cg_sketch *sketch, cg_vessel *vessel, int made_by, double volume_ft3);
double cg_vessel_draw(cg_sketch *sketch, cg_vessel *vessel, double volume_ft3); // adds terms; returns what there was
double cg_vessel_add_all(cg_sketch *sketch, const cg_vessel *vessel);           // likewise, and leaves the water there
void cg_vessel_reverse(cg_vessel *vessel);
void cg_vessel_react(const cg_sketch *sketch, cg_vessel *vessel, double step_s);

static inline cg_water *cg_vessel_at(const cg_vessel *vessel, int position)
{
    return &vessel->ring[(vessel->head + position) & (vessel->room - 1)];
}

static inline void cg_vessel_drop_oldest(cg_vessel *vessel)
{
    vessel->head = (vessel->head + 1) & (vessel->room - 1);
    vessel->count--;
}

static inline bool cg_sketch_holds_water(const cg_model *model, int link)
{
    const int type = model->links[link].type;
    return type == CG_PIPE || (type == CG_CHECK_VALVE && model->options.corrected);
}

static inline bool cg_sketch_is_traced(const cg_model *model, int node)
{
    return model->quality.mode == CG_QUALITY_TRACE && node == model->quality.trace_node;
}

// flows.c
void cg_sketch_take_flows(cg_sketch *sketch, const cg_instant *instant); // for the hydraulic step that starts there

// tanks.c
void cg_sketch_fill_tank(cg_sketch *sketch, int tank, int made_by);
// Given the terms of one step's inflow, leaves those of the tank's quality, and returns their total.
double cg_sketch_mix_tank(cg_sketch *sketch, int tank, double inflow_ft3, double outflow_ft3);

// visits.c
void cg_sketch_fill(cg_sketch *sketch);                       // in step 0
void cg_sketch_visit_nodes(cg_sketch *sketch, double step_s); // in the latest step

// reductions.c
int cg_extreme_row_count(const cg_model *model);
void cg_sketch_add_extremes(cg_sketch *sketch);            // among the consumers of the latest flows
void cg_sketch_add_mass(cg_sketch *sketch, double step_s); // that they draw in the latest step

// levels.c
// Sorts the operations into levels, and gives their results slots.
cg_status cg_sketch_level(cg_sketch *sketch, cg_error *err);
