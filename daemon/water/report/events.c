#include "water/report/events.h"
#include "water/report/fields.h"

#include <math.h>
#include <stdlib.h>

static const char *const link_states[] = {
    [CG_CLOSED_FOR_HEAD] = "closed_for_head",
    [CG_CLOSED_FOR_TANK] = "closed_for_tank",
    [CG_CLOSED] = "closed",
    [CG_OPEN] = "open",
    [CG_ACTIVE] = "active",
    [CG_SHORT_OF_FLOW] = "short_of_flow",
    [CG_SHORT_OF_PRESSURE] = "short_of_pressure",
};

enum { UNSEEN, FILLING, EMPTYING, STILL, FULL, OVERFLOWING, EMPTY };
static const char *const tank_states[] = {NULL, "filling", "emptying", "still", "full", "overflowing", "empty"};

typedef struct memory {
    int state;
    double setting;
} memory;

struct cg_events {
    const cg_model *model;
    const cg_instant *instant;
    int next_switch, next_tank;
    memory last[]; // [link_count + tank_count]
};

cg_events *cg_events_create(const cg_model *model)
{
    size_t count = (size_t)model->link_count + (size_t)model->tank_count;
    cg_events *events = calloc(1, sizeof *events + count * sizeof(memory));
    if (!events)
        return NULL;
    events->model = model;
    for (int i = 0; i < model->link_count; i++)
        events->last[i] = (memory){model->links[i].state, model->links[i].setting};
    return events;
}

void cg_events_destroy(cg_events *events)
{
    free(events);
}

void cg_events_observe(cg_events *events, const cg_instant *instant)
{
    events->instant = instant;
    events->next_switch = 0;
    events->next_tank = 0;
}

static bool link_changed(cg_events *events, const cg_switch *s, cg_event *out)
{
    const cg_model *model = events->model;
    bool is_pipe = model->links[s->link].type <= CG_PIPE;
    memory *last = &events->last[s->link];
    memory now = {events->instant->state[s->link], s->setting};
    // The setting of a pipe, or of a link that stays shut, changes nothing in the network.
    bool setting_matters = !is_pipe && now.state != CG_CLOSED;
    bool changed = now.state != last->state || (setting_matters && now.setting != last->setting);
    if (changed)
        *out = (cg_event){
            .space = CG_LINKS,
            .element = s->link,
            .state = link_states[now.state],
            .previous = link_states[last->state],
            .value = is_pipe || now.setting == CG_NO_SETTING ? NAN : cg_setting_reported(model, s->link, now.setting),
            .cause = s->cause,
            .cause_index = s->cause_index,
        };
    *last = now;
    return changed;
}

static int tank_state(const cg_tank *tank, double volume_ft3, double inflow_cfs)
{
    const double still_cfs = 1e-3; // about half a gallon a minute
    bool is_full = volume_ft3 >= tank->max_volume_ft3;
    if (inflow_cfs > still_cfs)
        return is_full && tank->can_overflow ? OVERFLOWING : FILLING;
    if (inflow_cfs < -still_cfs)
        return EMPTYING;
    if (is_full)
        return FULL;
    return volume_ft3 <= tank->min_volume_ft3 ? EMPTY : STILL;
}

static bool tank_changed(cg_events *events, int tank, cg_event *out)
{
    const cg_model *model = events->model;
    const cg_instant *instant = events->instant;
    if (model->tanks[tank].area_ft2 <= 0)
        return false;
    int node = model->junction_count + tank;
    int *last = &events->last[model->link_count + tank].state;
    int state = tank_state(&model->tanks[tank], instant->volume_ft3[tank], instant->demand_cfs[node]);
    if (state == *last)
        return false;
    *out = (cg_event){
        .space = CG_NODES,
        .element = node,
        .state = tank_states[state],
        .previous = tank_states[*last],
        .value = (instant->head_ft[node] - model->nodes[node].elevation_ft) * model->units.length_per_ft,
        .cause = CG_BY_HYDRAULICS,
    };
    *last = state;
    return true;
}

bool cg_events_next(cg_events *events, cg_event *out)
{
    while (events->next_switch < events->instant->switch_count)
        if (link_changed(events, &events->instant->switches[events->next_switch++], out))
            return true;
    while (events->next_tank < events->model->tank_count)
        if (tank_changed(events, events->next_tank++, out))
            return true;
    return false;
}
