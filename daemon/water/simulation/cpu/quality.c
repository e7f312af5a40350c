// Water quality in a simulation on the CPU. A group's thread takes its lanes' water in turn, some instants at a time,
// so that each stays in the cache for a while.
#include "water/simulation/backend.h"

#include "base/clock.h"

#include <stdlib.h>

static const size_t group_frames_bytes = (size_t)4 << 20;

static cg_status make_slots(cg_simulation *sim, int count, cg_error *err)
{
    const cg_quality_job *job = &sim->quality.job;
    cg_quality_slots *slots = &sim->quality.slots;
    const int room = sim->kept.count > 0 ? 2 * job->least_room : job->first_room;
    CG_TRY(cg_quality_stage_claim(
        sim, (size_t)count * ((size_t)job->plan.slot_bytes + (size_t)room * sizeof(cg_segment)), err));
    slots->on_cpu = calloc((size_t)count, sizeof *slots->on_cpu);
    if (!slots->on_cpu)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the water quality of the scenarios");
    slots->count = count;
    for (int i = 0; i < count; i++)
        CG_TRY(cg_quality_slot_init(&slots->on_cpu[i], job, room, sim->task, err));
    return CG_OK;
}

static size_t lane_frames_size(const cg_quality_plan *plan)
{
    return (size_t)plan->frame_count * (size_t)plan->frame_size;
}

cg_status cg_quality_start_on_cpu(cg_simulation *sim, cg_error *err)
{
    cg_quality_stage *stage = &sim->quality;
    const int lane_count = sim->cpu.group_count * sim->cpu.engine->lanes;
    CG_TRY(cg_quality_stage_open(sim, lane_count, (size_t)sim->cpu.group_count * group_frames_bytes, err));
    const size_t frames_bytes = (size_t)lane_count * lane_frames_size(&stage->job.plan) * sizeof(int);
    CG_TRY(cg_task_reserve(sim->task, frames_bytes, err));
    stage->frames = calloc(frames_bytes, 1);
    if (!stage->frames)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the water quality of the scenarios");
    return stage->slots.count > 0 ? CG_OK : make_slots(sim, sim->kept.count > 0 ? sim->kept.count : lane_count, err);
}

static int *frames_of(const cg_quality_stage *stage, int lane)
{
    return stage->frames + (size_t)lane * lane_frames_size(&stage->job.plan);
}

// Returns whether the lane is ready for more frames.
static bool work_off(cg_simulation *sim, int lane, double deadline_us)
{
    cg_quality_stage *stage = &sim->quality;
    cg_feed *feed = &stage->feeds[lane];
    const cg_quality_lane work = {.job = &stage->job,
                                  .feed = feed,
                                  .frames = frames_of(stage, lane),
                                  .slots = stage->slots.on_cpu + (sim->kept.count > 0 ? 0 : lane),
                                  .cells = sim->cells,
                                  .results = sim->results};
    while (feed->read < feed->written && cg_quality_work(&work) && cg_clock_us() < deadline_us)
        continue;
    return feed->read == feed->written && feed->need == CG_AWAITS_NOTHING;
}

bool cg_quality_rounds_on_cpu(cg_simulation *sim, int group, double deadline_us)
{
    cg_quality_stage *stage = &sim->quality;
    const cg_engine *engine = sim->cpu.engine;
    const int first = group * engine->lanes, end = first + engine->lanes;
    bool is_ready = true, has_room = true, had_work = false;
    for (int lane = first; lane < end; lane++)
        is_ready &= work_off(sim, lane, deadline_us);
    while (is_ready && has_room && engine->round(sim->cpu.views + first)) {
        had_work = true;
        for (int lane = first; lane < end; lane++) {
            cg_feed *feed = &stage->feeds[lane];
            engine->feed(sim->cpu.views + lane, &stage->job, feed, frames_of(stage, lane));
            has_room &= feed->written - feed->read < stage->job.plan.frame_count;
        }
        has_room &= cg_clock_us() < deadline_us;
    }
    return had_work;
}

cg_status cg_quality_meet_needs_on_cpu(cg_simulation *sim, cg_error *err)
{
    cg_quality_stage *stage = &sim->quality;
    for (int lane = 0; lane < stage->lane_count; lane++) {
        cg_feed *feed = &stage->feeds[lane];
        if (feed->need == CG_AWAITS_NOTHING)
            continue;
        cg_quality_slot *slot = &stage->slots.on_cpu[sim->kept.count > 0 ? feed->scenario : lane];
        if (feed->need == CG_AWAITS_SAVING) {
            CG_TRY(cg_quality_stage_save(sim, feed->scenario, slot, err));
            feed->scenario = feed->read < feed->written ? feed->scenario : CG_NONE;
        } else {
            const int room = cg_next_room(slot->room, feed->wanted_segments);
            CG_TRY(cg_quality_stage_claim(sim, (size_t)(room - slot->room) * sizeof(cg_segment), err));
            CG_TRY(cg_quality_slot_grow(slot, room, sim->task, err));
        }
        feed->need = CG_AWAITS_NOTHING;
    }
    return CG_OK;
}
