#include "water/simulation/backend.h"

#include <stdlib.h>

enum { MOST_FRAMES = 24 }; // of a lane

static cg_status no_memory(cg_error *err)
{
    return cg_fail(err, CG_ERR_MEMORY, "no memory for the water quality of the scenarios");
}

static void free_slots(cg_simulation *sim)
{
    cg_quality_slots *slots = &sim->quality.slots;
    for (int i = 0; slots->on_cpu && i < slots->count; i++)
        cg_quality_slot_release(&slots->on_cpu[i]);
    free(slots->on_cpu);
    if (sim->options.gpu) {
        cg_gpu_release(sim->options.gpu, slots->memory);
        cg_gpu_release(sim->options.gpu, slots->runs);
        for (int bank = 0; bank < CG_ARENA_BANKS; bank++)
            cg_gpu_release(sim->options.gpu, slots->banks[bank]);
    }
    *slots = (cg_quality_slots){0};
}

cg_status cg_quality_stage_begin(cg_simulation *sim, const cg_batch_options *options, cg_error *err)
{
    cg_quality_stage *stage = &sim->quality;
    const cg_kept_scenarios *kept = &sim->kept;
    stage->is_on = options->quality != NULL;
    if (!stage->is_on)
        return CG_OK;
    cg_quality_request request = {.model = sim->network->model,
                                  .engine_node = sim->network->node_at,
                                  .engine_link = sim->network->link_at,
                                  .scenarios = sim->request.scenarios,
                                  .count = sim->count,
                                  .duration_s = options->duration_s,
                                  .report_start_s = options->report_start_s,
                                  .criteria = options->quality,
                                  .pick_count = options->pick_count,
                                  .picks = options->picks,
                                  .starts = options->start_waters,
                                  .is_kept = kept->count > 0,
                                  .only_reads = kept->count > 0 && !sim->request.writes_kept,
                                  .saves_end = options->wants_end_states};
    if (request.is_kept)
        request.starts = kept->start_water.values ? &kept->start_water : NULL;
    request.start_count = request.starts ? sim->request.start_state_count : 0;
    // New slots also replace those that a lost context has taken, or that a step has left in mid-work.
    if (!cg_kept_scenarios_have_started(kept)) {
        sim->kept.room_bytes += kept->room_bytes < SIZE_MAX / 2 ? stage->slots.size_bytes : 0;
        free_slots(sim);
    }
    CG_TRY(cg_quality_job_build(&request, sim->task, &stage->job, err));
    stage->job.plan.picks_at = CG_TALLIES;
    stage->job.plan.summary_at = sim->job.result_size;
    sim->job.result_size += CG_SUMMARY_SIZE;
    return CG_OK;
}

cg_status cg_quality_stage_open(cg_simulation *sim, int lane_count, size_t frames_bytes, cg_error *err)
{
    cg_quality_stage *stage = &sim->quality;
    cg_quality_plan *plan = &stage->job.plan;
    const size_t fitting = frames_bytes / ((size_t)lane_count * (size_t)plan->frame_size * sizeof(int));
    plan->frame_count = fitting < 1 ? 1 : fitting < MOST_FRAMES ? (int)fitting : MOST_FRAMES;
    plan->ring_size = sim->job.ring_size;
    plan->cell_count = sim->job.cell_count;
    plan->result_size = sim->job.result_size;
    stage->lane_count = lane_count;
    stage->feeds = calloc((size_t)lane_count, sizeof *stage->feeds);
    if (plan->saves_end && !stage->ends)
        stage->ends = calloc((size_t)plan->ring_size, sizeof *stage->ends);
    if (!stage->feeds || (plan->saves_end && !stage->ends))
        return no_memory(err);
    for (int lane = 0; lane < lane_count; lane++)
        stage->feeds[lane].scenario = CG_NONE;
    return CG_OK;
}

void cg_quality_stage_close(cg_simulation *sim)
{
    cg_quality_stage *stage = &sim->quality;
    cg_buffer *const buffers[] = {stage->plan, stage->real_tables, stage->whole_tables, stage->device_feeds,
                                  stage->device_frames};
    for (size_t i = 0; sim->options.gpu && i < sizeof buffers / sizeof(cg_buffer *); i++)
        cg_gpu_release(sim->options.gpu, buffers[i]);
    free(stage->feeds);
    free(stage->frames);
    if (sim->kept.count == 0)
        free_slots(sim);
    *stage = (cg_quality_stage){.is_on = stage->is_on, .slots = stage->slots, .job = stage->job, .ends = stage->ends};
}

void cg_quality_stage_end(cg_simulation *sim, bool keeps_slots)
{
    cg_quality_stage *stage = &sim->quality;
    cg_quality_stage_close(sim);
    if (!keeps_slots)
        free_slots(sim);
    for (int i = 0; stage->ends && i < stage->job.plan.ring_size; i++)
        free(stage->ends[i].values);
    free(stage->ends);
    cg_blocks_free(&stage->job.tables);
    *stage = (cg_quality_stage){.slots = stage->slots};
}

int cg_quality_stage_finished(const cg_quality_stage *stage, int scenario)
{
    for (int lane = 0; lane < stage->lane_count; lane++)
        scenario = cg_earlier_scenario(scenario, stage->feeds[lane].scenario);
    return scenario;
}

cg_status cg_quality_stage_save(cg_simulation *sim, int scenario, cg_quality_slot *slot, cg_error *err)
{
    cg_saved_water *end = &sim->quality.ends[scenario % sim->job.ring_size];
    free(end->values);
    *end = (cg_saved_water){0};
    return cg_quality_slot_save(&sim->quality.job, slot, sim->task, end, err);
}

cg_status cg_quality_stage_claim(cg_simulation *sim, size_t size_bytes, cg_error *err)
{
    cg_kept_scenarios *kept = &sim->kept;
    if (kept->count > 0 && size_bytes > kept->room_bytes)
        return cg_fail(
            err, CG_ERR_LIMIT,
            "the water quality of %d scenarios needs %zu more bytes to be kept, and %zu are free of the half "
            "of memory_bytes that simulations may take",
            kept->count, size_bytes, kept->room_bytes);
    kept->room_bytes -= kept->count > 0 ? size_bytes : 0;
    sim->quality.slots.size_bytes += size_bytes;
    return CG_OK;
}
