// Controls that contradict each other, and controls and rules that test what is out of reach.
#include "proto/clock_time.h"
#include "shaders/water/laws/constants.h"
#include "water/study/check/checker.h"

#include <stdlib.h>

static const double slack_ft = 1e-6; // left by a change of units

static bool is_timed(const cg_control *control)
{
    return control->trigger == CG_AT_TIME || control->trigger == CG_AT_CLOCK;
}

static int watched(const cg_control *control)
{
    return is_timed(control) ? CG_NONE : control->node;
}

static double threshold(const cg_control *control)
{
    return is_timed(control) ? control->time_s : control->head_ft;
}

// This puts a link's controls of one time side by side, and for one node its highest BELOW next to its lowest ABOVE.
static int compare_occasions(const void *left, const void *right)
{
    const cg_control *a = left, *b = right;
    return CG_ORDER_BY(a->link - b->link, watched(a) - watched(b), (a->trigger != CG_BELOW) - (b->trigger != CG_BELOW),
                       a->trigger - b->trigger, threshold(a) - threshold(b));
}

static int compare_controls(const void *left, const void *right)
{
    return CG_ORDER_BY(compare_occasions(left, right),
                       ((const cg_control *)left)->line - ((const cg_control *)right)->line);
}

static void check_pair(cg_checker *c, const cg_control *a, const cg_control *b)
{
    if (a->link != b->link || watched(a) != watched(b))
        return;
    const char *id = c->model->links[a->link].id;
    const bool coincide = a->trigger == b->trigger && threshold(a) == threshold(b);
    const bool overlap = a->trigger == CG_BELOW && b->trigger == CG_ABOVE && a->head_ft > b->head_ft + slack_ft;
    const bool agree = a->state == b->state && a->setting == b->setting;
    const int first = a->line < b->line ? a->line : b->line, last = a->line + b->line - first;
    if (coincide && agree)
        cg_check_add(c, CG_FINDING(NOTE, "repeated_control", last, CG_LINKS, a->link),
                     "this control of link '%s' repeats that of line %d", id, first);
    else if (coincide && is_timed(a))
        cg_check_add(c, CG_FINDING(ERROR, "contradicting_controls", last, CG_LINKS, a->link),
                     "the controls of lines %d and %d tell link '%s' different things at %s", first, last, id,
                     cg_clock_time(a->time_s).text);
    else if ((coincide || overlap) && !agree)
        cg_check_add(c, CG_FINDING(ERROR, "contradicting_controls", last, CG_LINKS, a->link),
                     "the controls of lines %d and %d tell link '%s' different things at the same level of '%s'", first,
                     last, id, c->model->nodes[a->node].id);
}

// A control for a time of the run may meet one for a time of day.
static void check_against_clock(cg_checker *c, const cg_control *control, const cg_control *sorted, size_t count)
{
    cg_control daily = *control;
    daily.trigger = CG_AT_CLOCK;
    daily.time_s = (control->time_s + c->model->times.start_clock_s) % CG_SECONDS_PER_DAY;
    const cg_control *met = bsearch(&daily, sorted, count, sizeof *sorted, compare_occasions);
    if (!met)
        return;
    daily = *met;
    daily.trigger = CG_AT_TIME;
    daily.time_s = control->time_s;
    check_pair(c, control, &daily);
}

// Whether a tank's head can never be above, or below, this one.
static bool is_out_of_reach(const cg_model *model, int node, double head_ft, bool is_above)
{
    if (node < model->junction_count)
        return false;
    const cg_tank *tank = &model->tanks[node - model->junction_count];
    return tank->area_ft2 > 0 &&
           (is_above ? head_ft > tank->max_head_ft + slack_ft : head_ft < tank->min_head_ft - slack_ft);
}

static void tell_of_reach(cg_checker *c, cg_check_finding finding, const char *what, const char *verdict, int node,
                          double head_ft)
{
    const cg_model *model = c->model;
    const cg_tank *tank = &model->tanks[node - model->junction_count];
    const double floor_ft = model->nodes[node].elevation_ft, per_ft = model->units.length_per_ft;
    cg_check_add(
        c, finding, "this %s of link '%s' %s: it tests a level of %g %s, and tank '%s' stays between %g and %g", what,
        model->links[finding.elements[0]].id, verdict, (head_ft - floor_ft) * per_ft, model->units.length_name,
        model->nodes[node].id, (tank->min_head_ft - floor_ft) * per_ft, (tank->max_head_ft - floor_ft) * per_ft);
}

static void check_control(cg_checker *c, const cg_control *control)
{
    const cg_model *model = c->model;
    const int duration_s = model->times.duration_s, node = watched(control), line = control->line;
    const bool is_above = control->trigger == CG_ABOVE;
    if (control->trigger == CG_AT_TIME && duration_s > 0 && control->time_s > duration_s)
        cg_check_add(c, CG_FINDING(NOTE, "control_never_fires", line, CG_LINKS, control->link),
                     "this control of link '%s' is for %s, and the run ends at %s", model->links[control->link].id,
                     cg_clock_time(control->time_s).text, cg_clock_time(duration_s).text);
    else if (is_out_of_reach(model, node, control->head_ft, is_above))
        tell_of_reach(c, CG_FINDING(WARNING, "control_never_fires", line, CG_LINKS, control->link), "control",
                      "can never fire", node, control->head_ft);
    else if (is_out_of_reach(model, node, control->head_ft, !is_above))
        tell_of_reach(c, CG_FINDING(WARNING, "control_always_fires", line, CG_LINKS, control->link), "control",
                      "always fires", node, control->head_ft);
}

static void check_premise(cg_checker *c, const cg_premise *premise, int link, int line)
{
    const cg_model *model = c->model;
    if ((premise->variable != CG_NODE_LEVEL && premise->variable != CG_NODE_HEAD) || premise->relation < CG_LESS)
        return;
    const int node = premise->element;
    const double head_ft = premise->value / model->units.length_per_ft +
                           (premise->variable == CG_NODE_LEVEL ? model->nodes[node].elevation_ft : 0);
    if (is_out_of_reach(model, node, head_ft, premise->relation >= CG_GREATER))
        tell_of_reach(c, CG_FINDING(WARNING, "control_never_fires", line, CG_LINKS, link), "rule",
                      "has a condition that never holds", node, head_ft);
}

void cg_check_controls(cg_checker *c)
{
    const cg_model *model = c->model;
    cg_control *sorted = cg_check_alloc(c, model->control_count, sizeof *sorted);
    if (!sorted)
        return;
    size_t count = 0;
    for (int i = 0; i < model->control_count; i++) {
        if (!model->controls[i].enabled)
            continue;
        check_control(c, &model->controls[i]);
        sorted[count++] = model->controls[i];
    }
    qsort(sorted, count, sizeof *sorted, compare_controls);
    for (size_t i = 1; i < count; i++)
        check_pair(c, &sorted[i - 1], &sorted[i]);
    for (size_t i = 0; i < count; i++)
        if (sorted[i].trigger == CG_AT_TIME)
            check_against_clock(c, &sorted[i], sorted, count);
    for (int r = 0; r < model->rule_count; r++) {
        const cg_rule *rule = &model->rules[r];
        if (!rule->enabled || rule->then_count == 0)
            continue;
        for (int p = rule->first_premise; p < rule->first_premise + rule->premise_count; p++)
            check_premise(c, &model->premises[p], model->actions[rule->first_action].link, c->rule_lines[r]);
    }
}
