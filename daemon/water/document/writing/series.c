// Timed changes to demands, heads and pumps' schedules, as patterns that last the whole run.
#include "shaders/water/laws/constants.h"
#include "water/document/writing/writing.h"

#include <limits.h>
#include <stdint.h>

enum { MOST_FACTORS = 1 << 22, FEW_FACTORS = 4096 };

bool cg_pump_needs_series(const cg_writing *w, int link)
{
    if (w->now->links[link].type != CG_PUMP)
        return false;
    const int pattern = w->now->pumps[w->now->links[link].pump].speed_pattern;
    const cg_edit_range edits = cg_later_edits(w, CG_EDITS_LINKS, link);
    for (const cg_edit *edit = edits.first; edit != edits.end; edit++)
        if (edit->kind == CG_EDIT_SPEED_PATTERN && (int)edit->offset != pattern)
            return true;
    return false;
}

int cg_common_divisor(int a, int b)
{
    while (b != 0) {
        const int rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static const char *subject_of(const cg_model *model, const cg_edit *edit)
{
    const cg_edit_target target = cg_edit_kinds[edit->kind].target;
    if (target != CG_EDITS_DEMANDS)
        return target == CG_EDITS_LINKS ? model->links[edit->index].id : model->nodes[edit->index].id;
    const cg_node *node = model->nodes;
    while (node->first_demand + node->demand_count <= edit->index)
        node++;
    return node->id;
}

// A run stops at every change of pattern, and where there are tanks each new stop moves the answer a little.
static bool keeps_the_answer(const cg_model *model, int step_s)
{
    bool has_tanks = false;
    for (int t = 0; t < model->tank_count; t++)
        has_tanks |= model->tanks[t].area_ft2 > 0;
    const cg_times *times = &model->times;
    const int finest_s = times->report_step_s;
    return !has_tanks || (step_s % finest_s == 0 && (times->pattern_start_s + times->report_start_s) % finest_s == 0);
}

static void refuse_time(cg_writing *w, const cg_edit *edit)
{
    const cg_times *times = &w->old->times;
    const int shortest_s = cg_common_divisor(times->pattern_step_s, times->report_step_s);
    const int step_s = keeps_the_answer(w->old, shortest_s) ? shortest_s : times->pattern_step_s;
    const int before_s = edit->time_s - (edit->time_s + times->pattern_start_s) % step_s;
    cg_draft_refuse(w->draft,
                    "the change to '%.100s' at %s has to become a pattern, but the file's patterns can change only "
                    "every %s; move it to %s or %s, or shorten the file's report step",
                    subject_of(w->old, edit), cg_clock_time(edit->time_s).text, cg_clock_time(step_s).text,
                    cg_clock_time(before_s > 0 ? before_s : 0).text, cg_clock_time(before_s + step_s).text);
}

static void shorten_step(cg_writing *w, const cg_edit *edit)
{
    const cg_times *times = &w->old->times;
    const int step_s = cg_common_divisor(w->pattern_step_s, edit->time_s + times->pattern_start_s);
    if (step_s < w->pattern_step_s && !keeps_the_answer(w->old, step_s))
        refuse_time(w, edit);
    w->pattern_step_s = step_s;
}

static int periods_through(const cg_writing *w, int time_s)
{
    return (time_s + w->old->times.pattern_start_s) / w->pattern_step_s + 1;
}

void cg_choose_pattern_step(cg_writing *w)
{
    const cg_times *times = &w->old->times;
    w->pattern_step_s = times->pattern_step_s;
    int last_s = 0;
    for (int i = 0; i < w->later_count && cg_draft_goes_on(w->draft);) {
        const cg_edit_target target = cg_edit_kinds[w->later[i].kind].target;
        const cg_edit_range edits = cg_later_edits(w, target, w->later[i].index);
        const bool is_series = target != CG_EDITS_LINKS || cg_pump_needs_series(w, w->later[i].index);
        for (const cg_edit *edit = edits.first; is_series && edit != edits.end; edit++) {
            shorten_step(w, edit);
            last_s = edit->time_s > last_s ? edit->time_s : last_s;
        }
        i += (int)(edits.end - edits.first);
    }
    if (last_s == 0)
        return;
    last_s = times->duration_s > last_s ? times->duration_s : last_s;
    w->period_count = periods_through(w, last_s);
    const double repeats = (double)times->pattern_step_s / w->pattern_step_s;
    if (w->period_count > MOST_FACTORS || (repeats > 1 && repeats * w->now->factor_count > MOST_FACTORS))
        cg_draft_refuse(w->draft, "the timed changes would need patterns of more than %d factors", MOST_FACTORS);
    const double room = fmin(fmax(2.0 * w->period_count, FEW_FACTORS), (double)INT_MAX / w->pattern_step_s);
    w->most_periods = (int)fmax(room, w->period_count);
    if (last_s < CG_SECONDS_PER_DAY &&
        periods_through(w, CG_SECONDS_PER_DAY) <= w->most_periods) // a shorter file is often run for a day
        w->period_count = periods_through(w, CG_SECONDS_PER_DAY);
    w->factors = cg_draft_alloc(w->draft, (size_t)w->most_periods, sizeof *w->factors);
    cg_write_pattern_step(w);
}

void cg_write_pattern_step(cg_writing *w)
{
    const cg_times *times = &w->old->times;
    if (w->pattern_step_s == times->pattern_step_s)
        return;
    cg_write_setting(w, CG_INP_TIMES, CG_FIELDS("PATTern", "TIMEstep"),
                     CG_FIELDS(cg_draft_time(w->draft, w->pattern_step_s)));
    if (times->report_step_s == times->pattern_step_s) // which it may only have followed
        cg_write_setting(w, CG_INP_TIMES, CG_FIELDS("REPOrt", "TIMEstep"),
                         CG_FIELDS(cg_draft_time(w->draft, times->report_step_s)));
}

static bool is_due(const cg_writing *w, const cg_edit *edit, int period)
{
    return edit->time_s + w->old->times.pattern_start_s <= period * w->pattern_step_s;
}

static double factor_of(const cg_writing *w, int pattern, int period)
{
    if (pattern == CG_NONE)
        return 1;
    const cg_pattern *p = &w->now->patterns[pattern];
    return w->now->factors[p->first + period / (w->old->times.pattern_step_s / w->pattern_step_s) % p->count];
}

static int64_t rounded_up(int64_t count, int64_t cycle)
{
    return (count + cycle - 1) / cycle * cycle;
}

// The least common multiple of two cycles, or the first if a series has no room for that.
static int joined_cycle(const cg_writing *w, int cycle, int other)
{
    const int64_t both = (int64_t)cycle / cg_common_divisor(cycle, other) * other;
    return rounded_up(w->period_count, both) <= w->most_periods ? (int)both : cycle;
}

static int cycle_of(const cg_writing *w, int pattern)
{
    const int count = pattern == CG_NONE ? 1 : w->now->patterns[pattern].count;
    return count == 1 ? 1 : count * (w->old->times.pattern_step_s / w->pattern_step_s);
}

// Every pattern starts again at its end. With whole cycles of the patterns that it replaces, and whole days, a series
// is then still in step with the rest of the network.
static int series_length(const cg_writing *w, cg_edit_range edits, int pattern_kind, int pattern)
{
    int cycle = joined_cycle(w, 1, cycle_of(w, pattern));
    for (const cg_edit *edit = edits.first; edit != edits.end; edit++)
        if (edit->kind == pattern_kind)
            cycle = joined_cycle(w, cycle, cycle_of(w, (int)edit->offset));
    cycle = joined_cycle(w, cycle, CG_SECONDS_PER_DAY / cg_common_divisor(CG_SECONDS_PER_DAY, w->pattern_step_s));
    return (int)rounded_up(w->period_count, cycle);
}

static const char *make_series(cg_writing *w, int count)
{
    const int64_t end_s = (int64_t)count * w->pattern_step_s - w->old->times.pattern_start_s;
    return cg_make_pattern(w, w->factors, count, (int)end_s);
}

cg_patterned cg_series_of(cg_writing *w, int base_kind, int pattern_kind, int index, double base, int pattern)
{
    const cg_edit_range edits = cg_later_edits(w, cg_edit_kinds[base_kind].target, index);
    bool is_timed = false;
    for (const cg_edit *edit = edits.first; edit != edits.end; edit++)
        is_timed |= edit->kind == base_kind || edit->kind == pattern_kind;
    if (!is_timed || !w->factors)
        return (cg_patterned){base, cg_pattern_id(w, pattern)};
    const int count = series_length(w, edits, pattern_kind, pattern);
    double unit = base;
    const cg_edit *edit = edits.first;
    for (int period = 0; period < count && cg_draft_goes_on(w->draft); period++) {
        for (; edit != edits.end && is_due(w, edit, period); edit++) {
            base = edit->kind == base_kind ? cg_edit_applied(edit, base) : base;
            pattern = edit->kind == pattern_kind ? (int)edit->offset : pattern;
        }
        unit = unit == 0 ? base : unit;
        w->factors[period] = fabs(base) <= 1e-14 * fabs(unit) ? 0 : base / unit * factor_of(w, pattern, period);
    }
    return (cg_patterned){unit, make_series(w, count)};
}

const char *cg_pump_pattern(cg_writing *w, int link)
{
    cg_link pump = w->now->links[link];
    int pattern = w->now->pumps[pump.pump].speed_pattern;
    if (!cg_pump_needs_series(w, link) || !w->factors)
        return cg_pattern_id(w, pattern);
    const cg_edit_range edits = cg_later_edits(w, CG_EDITS_LINKS, link);
    const cg_edit *edit = edits.first;
    const int count = series_length(w, edits, CG_EDIT_SPEED_PATTERN, pattern);
    const int first_period = w->old->times.pattern_start_s / w->pattern_step_s;
    for (int period = 0; period < count && cg_draft_goes_on(w->draft); period++) {
        for (; edit != edits.end && is_due(w, edit, period); edit++) {
            pattern = edit->kind == CG_EDIT_SPEED_PATTERN ? (int)edit->offset : pattern;
            cg_link_operate(&pump, edit);
        }
        const cg_edit by_pattern = cg_edit_of(CG_EDIT_SETTING, link, CG_SET, fmax(factor_of(w, pattern, period), 0));
        if (pattern != CG_NONE && period >= first_period)
            cg_link_operate(&pump, &by_pattern);
        w->factors[period] = pump.state > CG_CLOSED ? pump.setting : 0;
    }
    return make_series(w, count);
}
