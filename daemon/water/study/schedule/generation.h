// Has the engine simulate many timetables, and scores each.
#pragma once
#include "water/study/schedule/timetable.h"

typedef struct cg_score {
    double value;     // the cost, and a little more if EPANET would not agree with it
    double shortfall; // 0 if it keeps the limits; otherwise about the share of the water that it lacks
} cg_score;

static const double CG_DOUBT_FACTOR = 1.05;

typedef struct cg_generation {
    cg_search *search;
    const cg_timetable_rules *rules;
    bool has_prices;
    double demand_ft3; // over the duration
    int cut_off_count; // as in cg_operation_judge

    cg_gear *timetables; // [room][length], for the caller to fill, along with the cells
    double *cells;       // [room][cg_timetable_cell_count]
    cg_score *scores;    // [room]

    cg_scenarios scenarios;
    cg_batch_options batch;
    int cut_short_count; // of the last generation
    int tank_count;      // of the first picks; the rest are of junctions that have a most pressure
} cg_generation;

// The first five members are for the caller to set.
cg_status cg_generation_init(cg_generation *generation, int room, cg_error *err);
cg_status cg_generation_score(cg_generation *generation, int count, cg_error *err);

// One timetable's scenario. It lasts until the cells change.
cg_scenarios cg_generation_scenario(const cg_generation *generation, int row);
