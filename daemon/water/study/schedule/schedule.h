// The cheapest times to run pumps that keep the pressures, leave each tank as full as it began, and start no pump too
// often. The pumps are taken from their controls, rules and speed patterns.
//
// Many chains of simulated annealing run side by side. In each generation every chain proposes several variations of
// its timetable (timetable.h), the engine simulates them all, and the chain takes one by its energy. A chain that has
// cooled hands its timetable to a pool of the best, and starts again from two of them.
#pragma once
#include "water/study/search/limits.h"
#include "water/study/search/search.h"

enum { CG_MAX_SPEEDS = 101, CG_MAX_SLOTS = 4096 };

typedef struct cg_scheduled_pump {
    int link;
    double least_speed, most_speed; // while it runs; they are equal unless its speed may vary
} cg_scheduled_pump;

typedef struct cg_schedule_options {
    cg_study_request request; // from time 0, for its duration
    const cg_model *model;    // with the request's scenario
    int pump_count;
    const cg_scheduled_pump *pumps;
    int step_s;      // between the times at which a pump may switch
    int most_starts; // of each pump, counted round the clock
    cg_pressure_limits limits;
} cg_schedule_options;

// What a single run finds of one way to run the pumps.
typedef struct cg_operation {
    double cost, energy_kwh; // over the duration; the first includes the demand charge
    bool is_doubtful;        // EPANET would warn of it, or would give another answer
    cg_breaches breaches;
    cg_breach tightest; // the least pressure over its limit; its element is CG_NONE if there is none
    struct cg_pump_use {
        int starts;
        double hours, energy_kwh, cost;
    } * pumps; // [pump_count]

    // At every hydraulic step, if they were asked for.
    int time_count, time_room;
    double *times_s;
    double *speeds, *prices; // [time][pump_count] a pump that is off has no speed
    double *levels_ft;       // [time][tank_count] as the model counts them, with the reservoirs
} cg_operation;

// Everything lasts as long as the search's study.
typedef struct cg_schedule {
    bool has_prices; // if not, it is the energy that is made least
    int slot_count;
    const double *speeds;  // [pump_count][slot_count] 0 is off
    cg_scenarios scenario; // the request's, with the schedule
    cg_operation own, found;
} cg_schedule;

// Starts search->study, and searches. The answer is one that a single run has confirmed, or else the nearest.
cg_status cg_schedule_run(cg_search *search, const cg_schedule_options *given, cg_schedule *out, cg_error *err);
