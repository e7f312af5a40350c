// What the engine's two C preludes share. A team is one thread, so its barriers and votes are nothing. The including
// prelude defines CG_LANES_HERE.
#pragma once
#include "water/simulation/cpu/engine.h"
#include "water/simulation/cpu/vector.h"

typedef const cg_view *cg_lane;

#define CG_HOT_FN CG_FN __attribute__((always_inline)) // called for each pipe in each trial

#define NET(name) (s->net.name)
#define JOB(name) (s->job.name)
#define TABLE(name, i) (s->net.name[i])
#define INPUT(name, i) (s->job.name[i])
#define STATE(name, i) (s->state.name[(ptrdiff_t)(i)*CG_LANES_HERE])
#define OWN(name) (s->own->name)
#define PLACE_OF(name) (s->job.at.name)
#define KEPT(i) (s->job.kept[i])
#define CELL(i) (s->cells[i])
#define RESULT(i) (s->results[i])
#define PARENT(i) (s->parents[i])
#define VECTOR_AT(place) (*(cg_wide *)&(place))

#define CG_TEAM_SIZE 1
#define CG_GROUP_LANES CG_LANES_HERE
#define CG_LEADS true
#define CG_LANE_HERE (s->lane)
#define CG_EACH(i, count, mine) for (int i = 0, i##_end = (mine) ? (count) : 0; i < i##_end; i++)
#define CG_EACH_OF(i, first, end, chosen) \
    for (int i = (first), i##_end = cg_any_lane(s, chosen) ? (end) : 0; i < i##_end; i++)
#define CG_GATHER(i, first, end) for (int i = (first), i##_end = (end); i < i##_end; i++)
#define CG_GATHER_BY(at_once, i, first, end) CG_GATHER (i, first, end)
#define CG_ONCE(i, x) (x)
#define CG_EACH_LANE for (cg_lane first_lane = s, s = first_lane; s < first_lane + CG_LANES_HERE; s++)

#define cg_is_positive(x) ((x) > 0.0)
#define cg_is_number(x) ((x)*0.0 == 0.0)
#define cg_barrier() ((void)0)
#define cg_regroup(s, mine) ((void)0)
#define cg_ungroup(s, mine) ((void)0)
#define cg_anyone(s, mine) (mine)
#define cg_team_or(s, bits) (bits)
#define cg_team_sum(s, value) (value)
#define cg_team_min(s, value) (value)

CG_FN int cg_adopt(cg_lane s, int root, int parent)
{
    PARENT(root) = parent;
    return parent;
}

CG_FN int cg_next_scenario(cg_lane s)
{
    int next = atomic_load(&s->queue->next);
    while (next < s->queue->limit)
        if (atomic_compare_exchange_weak(&s->queue->next, &next, next + 1))
            return next;
    return CG_NONE;
}
