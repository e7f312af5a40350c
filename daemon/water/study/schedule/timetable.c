#include "water/study/schedule/timetable.h"

static const double speed_step = 0.01;

cg_timetable_rules cg_timetable_rules_of(const cg_schedule_options *options)
{
    const int duration_s = options->request.duration_s, slot_count = (duration_s - 1) / options->step_s + 1;
    double most =
        fmax(48, ceil(duration_s / 1800.0)); // each switch costs every scenario some time, so they are bounded
    bool varies = false;
    for (int p = 0; p < options->pump_count; p++)
        varies |= cg_top_gear(&options->pumps[p]) > 1;
    if (options->most_starts < slot_count)
        most = varies ? fmax(most, 2.0 * options->most_starts) : 2.0 * options->most_starts;
    return (cg_timetable_rules){options, slot_count, (int)fmin(most, slot_count - 1),
                                (size_t)slot_count * (size_t)options->pump_count};
}

int cg_top_gear(const cg_scheduled_pump *pump)
{
    return 1 + (int)fmin(ceil((pump->most_speed - pump->least_speed) / speed_step - 1e-6), CG_MAX_SPEEDS - 1);
}

double cg_gear_speed(const cg_scheduled_pump *pump, int gear)
{
    const int top = cg_top_gear(pump);
    if (gear == 0 || gear == top)
        return gear == 0 ? 0 : pump->most_speed;
    return round((pump->least_speed + (pump->most_speed - pump->least_speed) * (gear - 1) / (top - 1)) * 1e6) / 1e6;
}

cg_gear cg_nearest_gear(const cg_scheduled_pump *pump, double speed)
{
    const int top = cg_top_gear(pump);
    if (!(speed > 0) || top == 1)
        return speed > 0;
    const double share = (speed - pump->least_speed) / (pump->most_speed - pump->least_speed);
    return (cg_gear)(1 + round(fmin(fmax(share, 0), 1) * (top - 1)));
}

void cg_timetable_fill_cells(const cg_timetable_rules *rules, const cg_gear *timetable, double *cells)
{
    for (int p = 0; p < rules->options->pump_count; p++, timetable += rules->slot_count) {
        const cg_scheduled_pump *pump = &rules->options->pumps[p];
        const double *end = cells + 1 + 2 * (size_t)rules->most_switches;
        *cells++ = cg_gear_speed(pump, timetable[0]);
        for (int slot = 1; slot < rules->slot_count; slot++) {
            if (timetable[slot] == timetable[slot - 1])
                continue;
            *cells++ = (double)slot * rules->options->step_s;
            *cells++ = cg_gear_speed(pump, timetable[slot]);
        }
        while (cells < end)
            *cells++ = NAN;
    }
}

static bool operates_pump(const cg_schedule_options *options, const cg_edit *edit)
{
    const int kind = edit->kind;
    if (kind != CG_EDIT_STATUS && kind != CG_EDIT_SETTING && kind != CG_EDIT_HOLD && kind != CG_EDIT_SPEED_PATTERN &&
        kind != CG_EDIT_WATCH)
        return false;
    for (int p = 0; p < options->pump_count; p++)
        if (options->pumps[p].link == edit->index)
            return true;
    return false;
}

cg_status cg_timetable_scenarios(const cg_timetable_rules *rules, cg_study *study, cg_scenarios *out, cg_error *err)
{
    const cg_schedule_options *options = rules->options;
    const cg_scenarios *base = &options->request.scenario;
    const size_t room = (size_t)base->shared_count + (size_t)options->pump_count * (3 + (size_t)rules->most_switches);
    cg_edit *edits = cg_study_alloc(study, room, sizeof *edits, err), *edit = edits;
    if (!edits)
        return err->status;
    for (int e = 0; e < base->shared_count; e++)
        if (!operates_pump(options, &base->shared[e]))
            *edit++ = base->shared[e];
    for (int p = 0, column = 0; p < options->pump_count; p++) {
        const int link = options->pumps[p].link;
        *edit++ = cg_edit_of(CG_EDIT_SPEED_PATTERN, link, CG_SET, CG_NONE);
        *edit++ = cg_edit_of(CG_EDIT_HOLD, link, CG_SET, 1);
        *edit++ = (cg_edit){CG_EDIT_SETTING, link, CG_SET, column++, CG_NONE, CG_NONE, 1, 0};
        for (int i = 0; i < rules->most_switches; i++, column += 2)
            *edit++ = (cg_edit){CG_EDIT_SETTING, link, CG_SET, column + 1, 0, column, 1, 0};
    }
    *out = *base;
    out->shared = edits;
    out->shared_count = (int)(edit - edits);
    out->column_count = cg_timetable_cell_count(rules);
    return CG_OK;
}
