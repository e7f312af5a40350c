// Rules whose conditions cannot hold together, and rules that contradict each other. As in EPANET, OR binds tighter
// than AND: a rule holds if one premise of each of its groups does.
#include "shaders/water/laws/constants.h"
#include "water/study/check/checker.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <xxhash.h>

// The values of a variable that a group rules out: those above `low` and below `high`.
typedef struct gap {
    int variable, element;
    double low, high;
} gap;

// The highest value at which "below" may hold, and the lowest at which "above" may. A node's level and pressure are
// taken as its head. Times and statuses are whole numbers, and anything else has EPANET's margin.
static gap bounds_of(const cg_model *model, const cg_premise *p)
{
    const int element = p->variable >= CG_SYSTEM_DEMAND ? CG_NONE : p->element;
    if (p->variable >= CG_SYSTEM_TIME || p->variable == CG_LINK_STATUS) {
        const bool is_strict = p->relation == CG_LESS || p->relation == CG_GREATER || p->relation == CG_UNEQUAL;
        return (gap){p->variable, element, p->value - is_strict, p->value + is_strict};
    }
    const bool is_height = p->variable == CG_NODE_LEVEL || p->variable == CG_NODE_PRESSURE;
    const double margin = 0.001, scale = cg_model_premise_scale(model, p);
    const double datum = is_height ? model->nodes[element].elevation_ft : 0;
    return (gap){is_height ? CG_NODE_HEAD : p->variable, element, datum + (p->value + margin) / scale,
                 datum + (p->value - margin) / scale};
}

static int gaps_of_equality(const cg_model *model, const cg_premise *p, gap *gaps)
{
    gaps[0] = gaps[1] = bounds_of(model, p);
    if (p->relation == CG_UNEQUAL)
        return p->variable == CG_LINK_STATUS;
    // A time is equal to one that has passed since the rules were last judged, perhaps before midnight.
    gaps[0].low = -INFINITY;
    gaps[1].low += p->variable >= CG_SYSTEM_TIME ? model->times.rule_step_s - 1 : 0;
    gaps[1].high = INFINITY;
    return p->variable == CG_SYSTEM_CLOCK && gaps[1].low >= CG_SECONDS_PER_DAY ? 0 : 2;
}

// Writes up to two. A group that reads several variables rules out no value of any.
static int gaps_of_group(const cg_model *model, const cg_premise *group, int count, gap *gaps)
{
    if (count == 1 && group->relation < CG_LESS)
        return gaps_of_equality(model, group, gaps);
    *gaps = bounds_of(model, group);
    gaps->low = -INFINITY;
    gaps->high = INFINITY;
    for (const cg_premise *p = group; p < group + count; p++) {
        const gap bounds = bounds_of(model, p);
        if (p->relation < CG_LESS || bounds.variable != gaps->variable || bounds.element != gaps->element)
            return 0;
        if (p->relation < CG_GREATER)
            gaps->low = fmax(gaps->low, bounds.low);
        else
            gaps->high = fmin(gaps->high, bounds.high);
    }
    return 1;
}

static int compare_gaps(const void *left, const void *right)
{
    const gap *a = left, *b = right;
    return CG_ORDER_BY(a->variable - b->variable, a->element - b->element, (a->low > b->low) - (a->low < b->low));
}

// A gap of a variable that has no value left, or NULL.
static const gap *find_exhausted(gap *gaps, int count)
{
    qsort(gaps, (size_t)count, sizeof *gaps, compare_gaps);
    double least = 0; // of the values that are left
    for (const gap *g = gaps; g < gaps + count; g++) {
        if (g == gaps || g->variable != g[-1].variable || g->element != g[-1].element)
            least = g->variable >= CG_SYSTEM_TIME ? 0 : -DBL_MAX;
        if (g->low < least)
            least = fmax(least, g->high);
        if (least >= (g->variable == CG_SYSTEM_CLOCK ? CG_SECONDS_PER_DAY : INFINITY))
            return g;
    }
    return NULL;
}

static void tell_of_exhausted(cg_checker *c, int r, const gap *g)
{
    const cg_model *model = c->model;
    const cg_rule *rule = &model->rules[r];
    const cg_check_finding finding =
        CG_FINDING(WARNING, "control_never_fires", c->rule_lines[r], CG_LINKS, model->actions[rule->first_action].link);
    if (g->element == CG_NONE)
        cg_check_add(c, finding, "rule '%s' never holds: no %s meets all of its conditions%s", rule->id,
                     g->variable == CG_SYSTEM_DEMAND ? "demand" : "time",
                     g->variable == CG_SYSTEM_CLOCK ? "; a span across midnight needs OR" : "");
    else
        cg_check_add(c, finding, "rule '%s' never holds: its conditions on '%s' exclude each other", rule->id,
                     g->variable >= CG_LINK_FLOW ? model->links[g->element].id : model->nodes[g->element].id);
}

// Returns a hash of the conditions, which is the same in any order of the groups and within them.
static uint64_t check_conditions(cg_checker *c, int r, gap *gaps)
{
    const cg_rule *rule = &c->model->rules[r];
    const cg_premise *p = c->model->premises + rule->first_premise, *end = p + rule->premise_count;
    uint64_t hash = 0;
    int count = 0;
    while (p < end) {
        const cg_premise *group = p;
        uint64_t sum = 0;
        do {
            const double words[] = {p->variable, bounds_of(c->model, p).element, p->relation, p->value};
            sum += XXH3_64bits(words, sizeof words);
        } while (++p < end && p->joined_by_or);
        hash += XXH3_64bits(&sum, sizeof sum);
        count += gaps_of_group(c->model, group, (int)(p - group), gaps + count);
    }
    const gap *exhausted = find_exhausted(gaps, count);
    if (exhausted)
        tell_of_exhausted(c, r, exhausted);
    return hash;
}

// An action, and when it is taken.
typedef struct proposal {
    uint64_t conditions;
    bool is_else;
    double priority;
    int rule;
    cg_action action;
} proposal;

static int compare_occasions(const proposal *a, const proposal *b)
{
    return CG_ORDER_BY((a->conditions > b->conditions) - (a->conditions < b->conditions), a->is_else - b->is_else,
                       a->priority - b->priority, a->action.link - b->action.link);
}

// On one occasion the settings come first, and then the statuses, from closed to active.
static int compare_proposals(const void *left, const void *right)
{
    const proposal *a = left, *b = right;
    return CG_ORDER_BY(compare_occasions(a, b), a->action.state - b->action.state,
                       a->action.setting - b->action.setting, a->rule - b->rule);
}

// A setting goes with opening a link, but not with closing it.
static bool are_at_odds(cg_action a, cg_action b)
{
    if (a.state != CG_NONE)
        return a.state != b.state;
    return b.state == CG_NONE ? a.setting != b.setting : b.state == CG_CLOSED && a.setting > 0;
}

static void check_pair(cg_checker *c, const proposal *a, const proposal *b)
{
    if (compare_occasions(a, b) != 0 || !are_at_odds(a->action, b->action))
        return;
    const cg_rule *rules = c->model->rules;
    const int first = a->rule < b->rule ? a->rule : b->rule, last = a->rule + b->rule - first;
    const char *id = c->model->links[a->action.link].id;
    const cg_check_finding finding =
        CG_FINDING(ERROR, "contradicting_controls", c->rule_lines[last], CG_LINKS, a->action.link);
    if (first == last)
        cg_check_add(c, finding, "rule '%s' tells link '%s' different things at once", rules[last].id, id);
    else
        cg_check_add(c, finding,
                     "rules '%s' and '%s' have the same conditions and priority, and tell link '%s' different things",
                     rules[first].id, rules[last].id, id);
}

void cg_check_rules(cg_checker *c)
{
    const cg_model *model = c->model;
    gap *gaps = cg_check_alloc(c, model->premise_count, 2 * sizeof *gaps);
    proposal *proposals = cg_check_alloc(c, model->action_count, sizeof *proposals);
    if (!gaps || !proposals)
        return;
    size_t count = 0;
    for (int r = 0; r < model->rule_count; r++) {
        const cg_rule *rule = &model->rules[r];
        if (!rule->enabled || rule->then_count == 0)
            continue;
        const uint64_t conditions = check_conditions(c, r, gaps);
        for (int i = 0; i < rule->then_count + rule->else_count; i++)
            proposals[count++] = (proposal){conditions, i >= rule->then_count, rule->priority, r,
                                            model->actions[rule->first_action + i]};
    }
    qsort(proposals, count, sizeof *proposals, compare_proposals);
    for (size_t i = 1; i < count; i++)
        check_pair(c, &proposals[i - 1], &proposals[i]);
}
