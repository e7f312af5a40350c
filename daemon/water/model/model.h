// A water network as its .inp file describes it. Immutable once read, and shared between jobs.
// Quantities are in feet, cubic feet per second and seconds unless a field says otherwise. Indices start at 0 and
// follow EPANET's numbering; CG_NONE stands for no element. Texts are UTF-8.
#pragma once
#include "shaders/water/kinds.h"

#include <stdbool.h>
#include <stddef.h>

// The file's units per internal unit.
typedef struct cg_units {
    int flow_code, pressure_code; // as in EPANET's binary output
    bool si;
    const char *flow_name, *length_name, *pressure_name; // "GPM", "ft", "psi"
    double flow_per_cfs, length_per_ft, diameter_per_ft, pressure_per_ft, volume_per_ft3;
    double roughness_per_internal;  // 1 but for Darcy-Weisbach, whose roughness is kept in feet
    double emitter_pressure_per_ft; // psi or metres, whatever the pressure unit
} cg_units;

typedef struct cg_options {
    int headloss; // CG_HAZEN_WILLIAMS and its kin
    int trials, check_frequency, max_check;
    int extra_trials; // UNBALANCED CONTINUE n; -1 for STOP
    double accuracy, damp_limit;
    double head_error_ft, flow_change_cfs;                                   // 0: off
    double head_tolerance_ft, flow_tolerance_cfs, gradient_floor_ft_per_cfs; // HTOL, QTOL, RQTOL
    double viscosity_ft2_per_s, specific_gravity;
    double demand_multiplier;
    int default_pattern; // already applied to the demands that name none
    bool pressure_driven;
    double min_pressure_ft, required_pressure_ft, pressure_exponent;
    double emitter_exponent; // of the pressure, 0.5 by default
    bool emitter_backflow;
    bool corrected; // EPANET's faults are put right. No file says so; see water/scenario/edited_model.h
} cg_options;

typedef enum cg_statistic { CG_SERIES, CG_AVERAGE, CG_MINIMUM, CG_MAXIMUM, CG_RANGE } cg_statistic;

enum { CG_MAX_TIME_S = 1000000000 }; // of every time and step, so that the sum of two fits an int

// With the defaults and caps applied. The report start is as written, even beyond the duration.
typedef struct cg_times {
    int duration_s, hydraulic_step_s, quality_step_s, rule_step_s;
    int pattern_step_s, pattern_start_s, report_step_s, report_start_s, start_clock_s;
    cg_statistic statistic;
} cg_times;

typedef struct cg_point {
    double x, y;
} cg_point;

typedef enum cg_source_type {
    CG_SOURCE_NONE,
    CG_SOURCE_CONCENTRATION,
    CG_SOURCE_MASS,
    CG_SOURCE_SETPOINT,
    CG_SOURCE_FLOW_PACED
} cg_source_type;

typedef struct cg_node {
    const char *id, *tag; // tag may be NULL
    double elevation_ft;  // of a reservoir: its head before the pattern, unless written as a tank of diameter 0
    int first_demand, demand_count;
    double added_demand_cfs;                      // by a scenario, untouched by patterns and multipliers
    double leak_opening_ft2;                      // by a scenario: an orifice's area times its coefficient
    double min_pressure_ft, required_pressure_ft; // by a scenario; below 0 for the network's
    double emitter_coefficient;                   // as written: flow units per (psi or m)^exponent; 0 for none
    double initial_quality;                       // as written
    cg_source_type source_type;
    int source_pattern;
    double source_strength; // as written
    cg_point position;      // NaN without coordinates
} cg_node;

typedef struct cg_demand {
    double base_cfs;
    int pattern;
    const char *category; // or NULL
} cg_demand;

typedef enum cg_mixing { CG_MIX_COMPLETE, CG_MIX_TWO_ZONES, CG_MIX_FIFO, CG_MIX_LIFO } cg_mixing;

// Tank i is node junction_count + i. A reservoir is a tank of area 0, whose three heads are equal.
typedef struct cg_tank {
    double area_ft2; // with a volume curve, its end-to-end slope
    double initial_head_ft, min_head_ft, max_head_ft;
    double initial_volume_ft3, min_volume_ft3, max_volume_ft3;
    int volume_curve, head_pattern;
    bool can_overflow, has_min_volume; // the second: as written, and not that of a cylinder
    cg_mixing mixing;
    double mixing_fraction, bulk_per_day; // the global coefficient where the tank has none
    bool has_own_bulk;
} cg_tank;

typedef struct cg_link {
    const char *id, *tag; // tag may be NULL
    int type;             // CG_PIPE and its kin
    int from, to;
    int pump;                // index in the model's pumps
    int curve;               // of a GPV or a PCV
    bool wall_is_correlated; // its wall coefficient follows its roughness
    bool has_own_bulk, has_own_wall;
    double length_ft, diameter_ft;
    double roughness;  // of a pipe: C, Manning's n, or feet
    double minor_loss; // K
    int state;         // at the start: CG_OPEN, CG_CLOSED or CG_ACTIVE
    // A pump's speed; feet of head (PRV, PSV, PBV), cfs (FCV), K (TCV) or percent open (PCV). CG_NO_SETTING for
    // pipes, GPVs and valves fixed open or closed.
    double setting;
    double written_setting;           // a valve's in [VALVES], which [STATUS] may have replaced or taken away
    double leak_area, leak_expansion; // as written
    // The pipe's own coefficients as written, else the global ones or the roughness correlation's.
    double bulk_per_day, wall_per_day;
    int first_vertex, vertex_count;
    bool is_held, is_absent; // by a scenario: kept from controls and rules; closed and held by a diameter of 0
} cg_link;

typedef struct cg_pump {
    int link;
    int law;   // CG_PUMP_POWER_LAW and its kin
    int curve; // its head curve
    // Gain = shutoff_ft - resistance q^exponent, for the power law. A constant-power pump has no shut-off head or
    // maximum flow: both are infinite.
    double shutoff_ft, resistance, exponent, power_hp;
    double design_flow_cfs, max_flow_cfs;
    int speed_pattern, efficiency_curve;
    int price_pattern;    // its own, else the global one
    double price_per_kwh; // likewise
    bool has_own_price;
} cg_pump;

typedef struct cg_pattern {
    const char *id;
    int first, count; // in the model's factors
} cg_pattern;

typedef struct cg_curve {
    const char *id;
    int first, count; // in the model's curve_points, which stay in the file's units
} cg_curve;

typedef struct cg_control {
    int trigger; // CG_ABOVE and its kin
    int link, state;
    double setting;   // as in cg_link: 1 or 0 for a pump that is opened or closed
    bool starts_pump; // it says OPEN, and gives no speed
    int node;
    double head_ft; // the threshold, with the node's elevation added
    int time_s;
    bool enabled;
    int line;
    int position; // among the file's controls, counting any that a scenario's `remove` has taken
} cg_control;

typedef struct cg_premise {
    bool joined_by_or;
    int variable; // CG_NODE_DEMAND and its kin
    int element, relation;
    double value; // in the file's units; times in seconds; for a status CG_OPEN, CG_CLOSED or CG_ACTIVE
} cg_premise;

typedef struct cg_action {
    int link;
    int state;      // CG_OPEN, CG_CLOSED or CG_ACTIVE; CG_NONE when it gives a setting
    double setting; // as in cg_link
} cg_action;

typedef struct cg_rule {
    const char *id;
    int first_premise, premise_count;
    int first_action, then_count, else_count; // the ELSE actions follow the THEN actions
    double priority;
    bool enabled;
} cg_rule;

typedef enum cg_quality_mode { CG_QUALITY_NONE, CG_QUALITY_CHEMICAL, CG_QUALITY_AGE, CG_QUALITY_TRACE } cg_quality_mode;

typedef struct cg_quality_options {
    cg_quality_mode mode;
    const char *name, *unit; // as in EPANET's binary output
    int trace_node;
    double tolerance, limiting_potential, roughness_correlation; // as written
    double bulk_per_day, wall_per_day;                           // the global coefficients, as written
    double diffusivity_ft2_per_s;
    double bulk_order, tank_order;
    int wall_order;
} cg_quality_options;

// Something the reader guessed, skipped or read differently from EPANET.
typedef struct cg_notice {
    const char *code; // a warning code, such as "encoding" or "ignored_input"
    const char *message;
    int line;
} cg_notice;

typedef struct cg_model {
    const char *title[3];           // never NULL
    const char *default_pattern_id; // which the file need not define
    cg_units units;
    cg_options options;
    cg_times times;
    cg_quality_options quality;
    double pump_efficiency_percent, demand_charge_per_kw, price_per_kwh;

    int node_count, junction_count, tank_count; // junctions first; tank_count includes reservoirs
    int link_count, pump_count, demand_count, vertex_count;
    int pattern_count, factor_count, curve_count, curve_point_count;
    int control_count, rule_count, premise_count, action_count, notice_count;
    cg_node *nodes;
    cg_tank *tanks;
    cg_link *links;
    cg_pump *pumps;
    cg_demand *demands; // grouped by junction; each junction has at least one
    cg_point *vertices;
    cg_pattern *patterns;
    double *factors;
    cg_curve *curves;
    cg_point *curve_points;
    cg_control *controls;
    cg_rule *rules;
    cg_premise *premises;
    cg_action *actions;
    cg_notice *notices;

    // Packed again, for the passes that each run makes over a whole network.
    int pipe_count;
    int *link_ends;       // [2 * link_count] from and to
    double *elevation_ft; // [junction_count]

    char *source; // [source_bytes] the file as it was saved
    size_t source_bytes;
    struct cg_names *names; // the texts, and the tables behind cg_model_find
    size_t size_bytes;      // all the memory that the model holds
} cg_model;

typedef enum cg_name_space { CG_NODES, CG_LINKS, CG_PATTERNS, CG_CURVES } cg_name_space;

int cg_model_find(const cg_model *model, cg_name_space space, const char *id); // or CG_NONE

// The ID that `id` most likely misspells, or NULL.
const char *cg_model_suggest(const cg_model *model, cg_name_space space, const char *id);

// The file's units per internal unit of a link's setting.
double cg_model_setting_scale(const cg_model *model, int link_type);

// The file's units per internal unit of what a rule's premise reads.
double cg_model_premise_scale(const cg_model *model, const cg_premise *premise);

// The volume that a tank holds at a head.
double cg_model_tank_volume_ft3(const cg_model *model, int tank, double head_ft);

// A pipe's wall coefficient at its roughness and diameter, which need not be the model's. Where the roughness
// correlation divides by zero, it is 0.
double cg_model_wall_per_day(const cg_model *model, const cg_link *pipe);

void cg_model_destroy(cg_model *model); // accepts NULL
