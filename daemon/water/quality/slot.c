// The stage's prelude for C. A team is one thread, so its barriers and votes are nothing.
#include "water/quality/slot.h"
#include "water/quality/wall.h"

#include <stdlib.h>

#define REAL_POINTER(name, count) double *name;
#define WHOLE_POINTER(name, count) int *name;

// All that the stage can see of one scenario.
typedef struct view {
    cg_quality_plan plan;
    cg_quality_lane lane;
    cg_quality_run *run;
    cg_queue *queues;
    cg_quality_node *nodes;
    cg_segment *arena;
    int room, tickets;
    const int *frame;
    cg_mass_totals mass;
    struct {
        CG_QUALITY_REAL_TABLES(REAL_POINTER)
        CG_QUALITY_WHOLE_TABLES(WHOLE_POINTER)
    } tables;
    struct {
        CG_QUALITY_REALS(REAL_POINTER)
        CG_QUALITY_WHOLES(WHOLE_POINTER)
    } arrays;
} view;

typedef view *cg_stage;
#define CG_RARE_FN __attribute__((noinline)) static
#define PLAN(name) (s->plan.name)
#define PLANNED_REAL(name, i) (s->tables.name[i])
#define PLANNED_WHOLE(name, i) (s->tables.name[i])
#define RUN(name) (s->run->name)
#define FEED(name) (s->lane.feed->name)
#define REAL(name, i) (s->arrays.name[i])
#define WHOLE(name, i) (s->arrays.name[i])
#define NODE(i) (s->nodes[i])
#define QUEUE(i) (s->queues[i])
#define SEGMENT(place) (s->arena[place])
#define FED_WHOLE(name, i) (s->frame[s->plan.frame_##name + (i)])
#define FED_SINGLE(name, i) (((const float *)(s->frame + s->plan.frame_##name))[i])
#define FED_REAL(name, i) (((const double *)(s->frame + s->plan.frame_##name))[i])
#define CELL(i) (s->lane.cells[i])
#define RESULT(i) (s->lane.results[i])
#define CG_ARENA_ROOM (s->room)

#define CG_TEAM_SIZE 1
#define CG_RANK 0
#define CG_LEADS true
#define CG_SHARED(i, count) for (int i = 0, i##_end = (count); i < i##_end; i++)
#define CG_BALANCE(part, amount) (s->mass.part += (amount))
#define CG_BALANCE_OF(part) (s->mass.part)
#define cg_barrier() ((void)0)
#define cg_team_or(s, bits) (bits)
#define cg_team_min(s, value) (value)
#define cg_single(x) ((float)(x))
#define cg_wants_quirk(s, quirk) ((s)->lane.quirks || ((s)->run->quirks >> (quirk)&1) == 0)

CG_FN double cg_min(double a, double b)
{
    return a < b ? a : b;
}

CG_FN double cg_max(double a, double b)
{
    return a > b ? a : b;
}

// x if a > b, and otherwise 0. As a vector, since a compiler would branch on scalars.
CG_FN double cg_if_above(double a, double b, double x)
{
    typedef double pair __attribute__((vector_size(2 * sizeof(double))));
    const __auto_type is_above = (pair){a, a} > (pair){b, b};
    return ((pair)(is_above & (__typeof__(is_above))(pair){x, x}))[0];
}

CG_FN int cg_take_tickets(cg_stage s, int count)
{
    return (s->tickets += count) - count;
}

CG_FN int cg_count_tickets(cg_stage s)
{
    return cg_take_tickets(s, -s->tickets);
}

CG_FN void cg_log_quirk(cg_stage s, int quirk, int element)
{
    RUN(quirks) |= 1 << quirk;
    cg_quirk_log_note(s->lane.quirks, quirk, RUN(time_s), element);
}

#define POINT_AT_REAL_TABLE(name, count) s->tables.name = CG_QUALITY_REAL_TABLE(lane->job, name);
#define POINT_AT_WHOLE_TABLE(name, count) s->tables.name = CG_QUALITY_WHOLE_TABLE(lane->job, name);
#define POINT_AT_REALS(name, count) \
    s->arrays.name = (double *)(slot->memory + PLAN(reals_at_bytes)) + PLAN(array_##name);
#define POINT_AT_WHOLES(name, count) \
    s->arrays.name = (int *)(slot->memory + PLAN(wholes_at_bytes)) + PLAN(array_##name);

static void open_slot(cg_stage s, cg_quality_slot *slot)
{
    s->run = &slot->run;
    s->queues = (cg_queue *)slot->memory;
    s->nodes = (cg_quality_node *)(slot->memory + PLAN(nodes_at_bytes));
    s->arena = slot->arena;
    s->room = slot->room;
    CG_QUALITY_REALS(POINT_AT_REALS)
    CG_QUALITY_WHOLES(POINT_AT_WHOLES)
}

static void open_lane(cg_stage s, const cg_quality_lane *lane)
{
    s->plan = lane->job->plan;
    s->lane = *lane;
    s->tickets = 0;
    s->mass = lane->mass ? *lane->mass : (cg_mass_totals){0};
    CG_QUALITY_REAL_TABLES(POINT_AT_REAL_TABLE)
    CG_QUALITY_WHOLE_TABLES(POINT_AT_WHOLE_TABLE)
    open_slot(s, lane->slots);
}

static void cg_open_frame(cg_stage s)
{
    s->frame = s->lane.frames + (size_t)(FEED(read) % PLAN(frame_count)) * (size_t)PLAN(frame_size);
    if (PLAN(is_kept))
        open_slot(s, s->lane.slots + FED_WHOLE(head, CG_FED_SCENARIO));
}

static void cg_begin_balance(cg_stage s);
#include "shaders/water/quality/stage.h"

static void cg_begin_balance(cg_stage s)
{
    s->mass = (cg_mass_totals){0};
    for (int q = 0; s->lane.mass && q < CG_QUEUE_COUNT; q++) {
        const cg_parcel contents = cg_contents(s, q);
        s->mass.initial += contents.mass;
        s->mass.in_links_ft3 += q < PLAN(link_count) ? contents.volume_ft3 : 0;
    }
}

__attribute__((flatten)) bool cg_quality_work(const cg_quality_lane *lane)
{
    const int budget = 1 << 20;
    view s;
    open_lane(&s, lane);
    cg_work_on_feed(&s, budget);
    if (lane->mass)
        *lane->mass = s.mass;
    return lane->feed->read < lane->feed->written && lane->feed->need == CG_AWAITS_NOTHING;
}

void cg_quality_read(const cg_quality_lane *lane, cg_field field, const int *elements, int count, double *out)
{
    view s;
    open_lane(&s, lane);
    for (int i = 0; i < count; i++)
        out[i] = cg_quality_value(&s, (int)field, elements[i]);
}

double cg_quality_stored_mass(const cg_quality_lane *lane)
{
    view s;
    open_lane(&s, lane);
    cg_begin_balance(&s);
    return s.mass.initial;
}

int cg_quality_tank_flags(const cg_quality_lane *lane, int tank)
{
    const cg_quality_plan *plan = &lane->job->plan;
    return ((const int *)(lane->slots->memory + plan->wholes_at_bytes))[plan->array_tank_flags + tank];
}

static void save_water(cg_stage s, double *out)
{
    out[CG_SAVED_MODE] = RUN(mode);
    out[CG_SAVED_TRACE_NODE] = RUN(mode) == CG_QUALITY_TRACE ? RUN(trace_node) : CG_NONE;
    out[CG_SAVED_CLOCK_H] = RUN(clock_h);
    out[CG_SAVED_IS_ORDERED] = RUN(level_count) > 0 || RUN_HAS(CG_RUN_WAS_ORDERED);
    out[CG_SAVED_CAN_BE_NEGATIVE] = RUN_HAS(CG_RUN_CAN_BE_NEGATIVE);
    double *row = out + CG_SAVED_HEAD_SIZE;
    for (int i = 0; i < PLAN(node_count); i++) {
        *row++ = NODE(i).quality;
        *row++ = PLAN(is_corrected) && NODE_IS(i, CG_NODE_IS_IDLE) ? REAL(own_share, i) : CG_NO_SHARE;
    }
    double *segments = row + (size_t)CG_QUEUE_COUNT * CG_SAVED_QUEUE_SIZE;
    for (int q = 0; q < CG_QUEUE_COUNT; q++) {
        const cg_queue queue = QUEUE(q);
        const bool is_link = q < PLAN(link_count);
        *row++ = out[CG_SAVED_SEGMENT_COUNT];
        *row++ = queue.count;
        *row++ = queue.direction;
        *row++ = queue.facing;
        *row++ = queue.outlet;
        *row++ = is_link ? WHOLE(flowed_until_s, q) : CG_NONE;
        *row++ = is_link ? cg_pipe_volume_ft3(s, q) : 0;
        out[CG_SAVED_SEGMENT_COUNT] += queue.count;
        for (int i = 0; i < queue.count; i++) {
            *segments++ = SEGMENT(cg_place(queue, i)).volume_ft3;
            *segments++ = SEGMENT(cg_place(queue, i)).quality;
        }
    }
}

static cg_status no_memory(cg_error *err)
{
    return cg_fail(err, CG_ERR_MEMORY,
                   "no memory for more water quality segments; raise the quality TOLERANCE or the QUALITY TIMESTEP");
}

cg_status cg_quality_slot_save(const cg_quality_job *job, cg_quality_slot *slot, cg_task *task, cg_saved_water *out,
                               cg_error *err)
{
    view seen, *s = &seen;
    open_lane(s, &(cg_quality_lane){.job = job, .slots = slot});
    size_t segment_count = 0;
    for (int q = 0; q < CG_QUEUE_COUNT; q++)
        segment_count += (size_t)QUEUE(q).count;
    const size_t length = cg_saved_water_length(PLAN(node_count), CG_QUEUE_COUNT, segment_count);
    CG_TRY(cg_task_reserve(task, length * sizeof(double), err));
    *out = (cg_saved_water){calloc(length, sizeof(double)), length};
    if (!out->values)
        return no_memory(err);
    save_water(s, out->values);
    return CG_OK;
}

cg_status cg_quality_slot_init(cg_quality_slot *slot, const cg_quality_job *job, int room, cg_task *task, cg_error *err)
{
    CG_TRY(cg_task_reserve(task, (size_t)job->plan.slot_bytes + (size_t)room * sizeof(cg_segment), err));
    *slot = (cg_quality_slot){.memory = calloc((size_t)job->plan.slot_bytes, 1),
                              .arena = calloc((size_t)room, sizeof(cg_segment)),
                              .room = room};
    return slot->memory && slot->arena ? CG_OK : no_memory(err);
}

cg_status cg_quality_slot_grow(cg_quality_slot *slot, int room, cg_task *task, cg_error *err)
{
    if (room <= slot->room)
        return no_memory(err);
    CG_TRY(cg_task_reserve(task, (size_t)(room - slot->room) * sizeof(cg_segment), err));
    cg_segment *arena = realloc(slot->arena, (size_t)room * sizeof *arena);
    if (!arena)
        return no_memory(err);
    slot->arena = arena;
    slot->room = room;
    return CG_OK;
}

void cg_quality_slot_release(cg_quality_slot *slot)
{
    free(slot->memory);
    free(slot->arena);
    *slot = (cg_quality_slot){0};
}
