// A timetable has a byte for each pump and each slot of time: 0 for off, or which of its speeds it runs at, from 1.
// Time is taken to go round, so that a run may pass from the last slot to the first.
#pragma once
#include "water/study/schedule/schedule.h"

typedef unsigned char cg_gear;

typedef struct cg_timetable_rules {
    const cg_schedule_options *options;
    int slot_count;
    int most_switches; // of each pump, after its first slot
    size_t length;     // of a timetable
} cg_timetable_rules;

cg_timetable_rules cg_timetable_rules_of(const cg_schedule_options *options);

int cg_top_gear(const cg_scheduled_pump *pump);
double cg_gear_speed(const cg_scheduled_pump *pump, int gear);
cg_gear cg_nearest_gear(const cg_scheduled_pump *pump, double speed);

// Each leaves a timetable that keeps the rules. `reach` is the most slots that a small change spans.
void cg_timetable_mend(const cg_timetable_rules *rules, cg_gear *timetable);
void cg_timetable_draw(const cg_timetable_rules *rules, cg_random *random, cg_gear *timetable);
void cg_timetable_vary(const cg_timetable_rules *rules, cg_random *random, int reach, cg_gear *timetable);
void cg_timetable_cross(const cg_timetable_rules *rules, cg_random *random, const cg_gear *other, cg_gear *timetable);

// A timetable as a row of cells: for each pump its first speed, and then a time and a speed for each switch.
static inline int cg_timetable_cell_count(const cg_timetable_rules *rules)
{
    return rules->options->pump_count * (1 + 2 * rules->most_switches);
}
void cg_timetable_fill_cells(const cg_timetable_rules *rules, const cg_gear *timetable, double *cells);

// The request's scenario, with edits that read those cells. Its `count` and `cells` are for the caller to set.
cg_status cg_timetable_scenarios(const cg_timetable_rules *rules, cg_study *study, cg_scenarios *out, cg_error *err);
