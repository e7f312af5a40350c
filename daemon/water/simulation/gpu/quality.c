// Water quality in a simulation on the GPU: a workgroup for each lane, after each dispatch of rounds.
#include "water/simulation/backend.h"

#include "water/simulation/gpu/shape.h"

#include <stdlib.h>

static const size_t most_frames_bytes = (size_t)512 << 20;

static size_t arenas_in_bank(int slot_count)
{
    return (size_t)(slot_count + CG_ARENA_BANKS - 1) / CG_ARENA_BANKS;
}

// The arenas may take half of the device's memory.
static int most_room(const cg_device *device, int slot_count)
{
    const size_t share_bytes = device->memory_bytes / 2 / CG_ARENA_BANKS;
    const size_t bank_bytes = share_bytes < device->max_block_bytes ? share_bytes : device->max_block_bytes;
    return (int)(bank_bytes / sizeof(cg_segment) / arenas_in_bank(slot_count));
}

static bool lanes_fit(const cg_simulation *sim, int count)
{
    const cg_device *device = cg_gpu_device(sim->options.gpu);
    const cg_quality_job *job = &sim->quality.job;
    const size_t room_bytes = cg_buffer_room_bytes(device), few_frames = 4;
    if (count > device->max_groups ||
        (size_t)count * few_frames * (size_t)job->plan.frame_size * sizeof(int) > room_bytes)
        return false;
    return sim->kept.count > 0 ||
           ((size_t)count * (size_t)job->plan.slot_bytes <= room_bytes && job->first_room <= most_room(device, count));
}

void cg_quality_fit_shape(cg_simulation *sim)
{
    while (sim->shape.width * sim->shape.groups > 1 && !lanes_fit(sim, sim->shape.width * sim->shape.groups))
        sim->shape = cg_halved_shape(sim->shape);
}

static cg_status acquire_for_slots(cg_simulation *sim, cg_gl *gl, size_t size_bytes, cg_buffer **out, cg_error *err)
{
    CG_TRY(cg_gpu_lanes_provide(&sim->gpu, gl, NULL, size_bytes, out, err));
    if (sim->kept.count > 0)
        cg_gl_pin(gl, *out);
    return CG_OK;
}

// Gives every arena this room, and keeps what is in it.
static cg_status enlarge_arenas(cg_simulation *sim, cg_gl *gl, int room, cg_error *err)
{
    cg_quality_slots *slots = &sim->quality.slots;
    const size_t count = arenas_in_bank(slots->count);
    const int groups_across = 1024;
    const cg_kernel *move = cg_gl_kernel(gl, "water/quality/move_arenas");
    CG_TRY(cg_quality_stage_claim(sim, (size_t)slots->count * (size_t)(room - slots->room) * sizeof(cg_segment), err));
    for (int bank = 0; bank < CG_ARENA_BANKS && bank < slots->count; bank++) {
        cg_buffer *larger = NULL;
        CG_TRY(acquire_for_slots(sim, gl, count * (size_t)room * sizeof(cg_segment), &larger, err));
        if (slots->banks[bank]) {
            cg_gl_bind(gl, 0, slots->banks[bank]);
            cg_gl_bind(gl, 1, larger);
            cg_gl_set_int(gl, move, CG_QUALITY_AT_ROOM, room);
            cg_gl_set_int(gl, move, CG_QUALITY_AT_OLD_ROOM, slots->room);
            cg_gl_dispatch(gl, move, (int)count < groups_across ? (int)count : groups_across,
                           ((int)count - 1) / groups_across + 1);
        }
        cg_gpu_release(sim->options.gpu, slots->banks[bank]);
        slots->banks[bank] = larger;
    }
    slots->room = room;
    return CG_OK;
}

static cg_status refuse_room(const cg_simulation *sim, int most, cg_error *err)
{
    return cg_fail(err, CG_ERR_UNAVAILABLE,
                   "a scenario's water quality needs room for more than %d segments, which is all that %s has for it: "
                   "%sraise the quality TOLERANCE or the QUALITY TIMESTEP, or use the cpu backend",
                   most, cg_gpu_device(sim->options.gpu)->name, sim->kept.count > 1 ? "keep fewer scenarios, " : "");
}

static cg_status make_slots(cg_simulation *sim, cg_gl *gl, int count, cg_error *err)
{
    const cg_quality_job *job = &sim->quality.job;
    cg_quality_slots *slots = &sim->quality.slots;
    const int most = most_room(cg_gpu_device(sim->options.gpu), count);
    const size_t slots_bytes = (size_t)count * (size_t)job->plan.slot_bytes;
    if (job->least_room > most)
        return refuse_room(sim, most, err);
    slots->count = count;
    CG_TRY(cg_quality_stage_claim(sim, slots_bytes, err));
    CG_TRY(acquire_for_slots(sim, gl, slots_bytes, &slots->memory, err));
    CG_TRY(acquire_for_slots(sim, gl, (size_t)count * sizeof(cg_quality_run), &slots->runs, err));
    cg_gl_zero(gl, slots->runs, 0, (size_t)count * sizeof(cg_quality_run));
    return enlarge_arenas(sim, gl, job->first_room < most ? job->first_room : most, err);
}

static cg_status set_up(cg_gl *gl, void *context, cg_error *err)
{
    cg_simulation *sim = context;
    cg_quality_stage *stage = &sim->quality;
    cg_gpu_lanes *lanes = &sim->gpu;
    const cg_quality_plan *plan = &stage->job.plan;
    const cg_blocks *tables = &stage->job.tables;
    const size_t count = (size_t)stage->lane_count;
    CG_TRY(cg_gpu_lanes_provide(lanes, gl, plan, sizeof *plan, &stage->plan, err));
    CG_TRY(
        cg_gpu_lanes_provide(lanes, gl, tables->reals, tables->real_count * sizeof(double), &stage->real_tables, err));
    CG_TRY(cg_gpu_lanes_provide(lanes, gl, tables->ints, tables->int_count * sizeof(int), &stage->whole_tables, err));
    CG_TRY(cg_gpu_lanes_provide(lanes, gl, stage->feeds, count * sizeof(cg_feed), &stage->device_feeds, err));
    CG_TRY(cg_gpu_lanes_provide(lanes, gl, NULL,
                                count * (size_t)plan->frame_count * (size_t)plan->frame_size * sizeof(int),
                                &stage->device_frames, err));
    return stage->slots.count > 0 ? CG_OK
                                  : make_slots(sim, gl, sim->kept.count > 0 ? sim->kept.count : (int)count, err);
}

static void bind_feeds(const cg_quality_stage *stage, cg_gl *gl)
{
    cg_gl_bind_uniform(gl, CG_QUALITY_BIND_PLAN, stage->plan);
    cg_gl_bind(gl, CG_QUALITY_BIND_WHOLE_TABLES, stage->whole_tables);
    cg_gl_bind(gl, CG_QUALITY_BIND_FEEDS, stage->device_feeds);
    cg_gl_bind(gl, CG_QUALITY_BIND_FRAMES, stage->device_frames);
}

static void feed(cg_gl *gl, void *context)
{
    const cg_simulation *sim = context;
    const cg_kernel *kernel = cg_gl_kernel(gl, "water/quality/feed");
    bind_feeds(&sim->quality, gl);
    cg_gl_set_int(gl, kernel, CG_AT_WIDTH, sim->shape.width);
    cg_gl_dispatch(gl, kernel, sim->shape.groups, 1);
}

cg_status cg_quality_start_on_gpu(cg_simulation *sim, cg_error *err)
{
    const size_t room_bytes = cg_buffer_room_bytes(cg_gpu_device(sim->options.gpu));
    sim->gpu.after_round = feed;
    sim->gpu.after_round_context = sim;
    CG_TRY(cg_quality_stage_open(sim, sim->gpu.lane_count,
                                 room_bytes < most_frames_bytes ? room_bytes : most_frames_bytes, err));
    return cg_gpu_run(sim->options.gpu, set_up, sim, err);
}

static cg_status save(cg_simulation *sim, cg_gl *gl, int lane, cg_quality_slot *copy, cg_error *err)
{
    const cg_quality_stage *stage = &sim->quality;
    const cg_quality_slots *slots = &stage->slots;
    const int scenario = stage->feeds[lane].scenario;
    const size_t slot = (size_t)(sim->kept.count > 0 ? scenario : lane),
                 slot_bytes = (size_t)stage->job.plan.slot_bytes;
    const size_t arena_bytes = (size_t)slots->room * sizeof(cg_segment);
    if (!copy->memory)
        CG_TRY(cg_quality_slot_init(copy, &stage->job, slots->room, &(cg_task){0}, err));
    cg_gl_request(gl, slots->runs, slot * sizeof copy->run, &copy->run, sizeof copy->run);
    cg_gl_request(gl, slots->memory, slot * slot_bytes, copy->memory, slot_bytes);
    cg_gl_download(gl, slots->banks[slot % CG_ARENA_BANKS], slot / CG_ARENA_BANKS * arena_bytes, copy->arena,
                   arena_bytes);
    return cg_quality_stage_save(sim, scenario, copy, err);
}

// Returns the most segments that a lane waits for, or 0.
static cg_status save_all(cg_simulation *sim, cg_gl *gl, int *wanted, bool *has_met_need, cg_error *err)
{
    cg_quality_stage *stage = &sim->quality;
    cg_quality_slot copy = {0};
    cg_status status = CG_OK;
    for (cg_feed *feed = stage->feeds; status == CG_OK && feed < stage->feeds + stage->lane_count; feed++) {
        if (feed->need == CG_AWAITS_MORE_TURNS)
            status =
                cg_fail(err, CG_ERR_DEVICE,
                        "%s cut the water quality kernel short: the job is too large for it, so use the cpu backend",
                        cg_gpu_device(sim->options.gpu)->name);
        else if (feed->need == CG_AWAITS_SAVING)
            status = save(sim, gl, (int)(feed - stage->feeds), &copy, err);
        else if (feed->need == CG_AWAITS_ROOM && feed->wanted_segments > *wanted)
            *wanted = feed->wanted_segments;
        *has_met_need |= feed->need != CG_AWAITS_NOTHING;
        feed->need = CG_AWAITS_NOTHING;
    }
    cg_quality_slot_release(&copy);
    return status;
}

cg_status cg_quality_read_on_gpu(cg_simulation *sim, cg_gl *gl, cg_error *err)
{
    cg_quality_stage *stage = &sim->quality;
    const size_t feeds_bytes = (size_t)stage->lane_count * sizeof(cg_feed);
    int wanted = 0;
    bool has_met_need = false;
    cg_gl_download(gl, stage->device_feeds, 0, stage->feeds, feeds_bytes);
    CG_TRY(save_all(sim, gl, &wanted, &has_met_need, err));
    if (has_met_need)
        cg_gl_upload(gl, stage->device_feeds, 0, stage->feeds, feeds_bytes);
    if (wanted == 0)
        return CG_OK;
    const int most = most_room(cg_gpu_device(sim->options.gpu), stage->slots.count);
    const int room = cg_next_room(stage->slots.room, wanted);
    if (wanted <= most)
        return enlarge_arenas(sim, gl, room < most ? room : most, err);
    stage->is_crowded = sim->kept.count == 0 && stage->lane_count > CG_ARENA_BANKS;
    stage->job.first_room = room;
    return stage->is_crowded ? CG_OK : refuse_room(sim, most, err);
}

int cg_quality_rounds_that_fit(const cg_quality_stage *stage)
{
    int backlog = 0;
    for (const cg_feed *feed = stage->feeds; feed < stage->feeds + stage->lane_count; feed++)
        backlog = feed->written - feed->read > backlog ? feed->written - feed->read : backlog;
    return stage->job.plan.frame_count - backlog;
}

// Each pass takes every lane through about one frame, and a lane makes one in about three rounds. A kernel's budget
// keeps lanes with long steps from holding up the rest, and is within the 65,535 turns that a software renderer allows.
static void dispatch_passes(const cg_simulation *sim, cg_gl *gl)
{
    static const struct {
        const char *name;
        int budget;
    } steps[] = {{"water/quality/settle", 1}, {"water/quality/turn", 30000}, {"water/quality/move", 12000}};
    const cg_quality_stage *stage = &sim->quality;
    const int most_passes = 4, pass_count = stage->job.plan.frame_count < most_passes ? 2 : most_passes;
    for (int pass = 0; pass < pass_count; pass++) {
        for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
            const cg_kernel *kernel = cg_gl_kernel(gl, steps[i].name);
            cg_gl_set_int(gl, kernel, CG_QUALITY_AT_ROOM, stage->slots.room);
            cg_gl_set_int(gl, kernel, CG_QUALITY_AT_BUDGET, steps[i].budget);
            cg_gl_dispatch(gl, kernel, stage->lane_count, 1);
        }
    }
}

void cg_quality_dispatch(cg_simulation *sim, cg_gl *gl)
{
    const cg_quality_stage *stage = &sim->quality;
    const cg_quality_slots *slots = &stage->slots;
    cg_buffer *progress = sim->gpu.buffers[CG_BIND_PROGRESS];
    bind_feeds(stage, gl);
    for (int bank = 0; bank < CG_ARENA_BANKS; bank++)
        cg_gl_bind(gl, CG_QUALITY_BIND_ARENAS + bank, slots->banks[bank < slots->count ? bank : 0]);
    cg_gl_bind(gl, CG_QUALITY_BIND_CELLS, sim->gpu.buffers[CG_BIND_CELLS]);
    cg_gl_bind(gl, CG_QUALITY_BIND_RESULTS, sim->gpu.buffers[CG_BIND_RESULTS]);
    cg_gl_bind(gl, CG_QUALITY_BIND_SLOTS, slots->memory);
    cg_gl_bind(gl, CG_QUALITY_BIND_RUNS, slots->runs);
    cg_gl_bind(gl, CG_QUALITY_BIND_REAL_TABLES, stage->real_tables);
    dispatch_passes(sim, gl);
    cg_gl_keep_stamp(gl, cg_gl_stamp(gl), progress, offsetof(cg_progress, ended_ns));
}
