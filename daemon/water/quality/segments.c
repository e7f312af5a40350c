#include "water/quality/segments.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_RING_BYTES = CG_LINE_SLOTS * sizeof(cg_segment),
    MAX_RING_SLOTS = 1 << 30,
    RESERVE_MARGIN_BYTES = 1 << 16, // claimed ahead, so that most growth asks the task nothing
};

cg_status cg_queues_init(cg_queues *queues, int count, cg_task *task, cg_error *err)
{
    *queues = (cg_queues){.task = task};
    size_t rings_bytes = (size_t)count * FIRST_RING_BYTES;
    CG_TRY(cg_task_reserve(task, rings_bytes + (size_t)count * sizeof(cg_segments), err));
    queues->each = calloc((size_t)count, sizeof *queues->each);
    queues->first_rings = aligned_alloc(FIRST_RING_BYTES, rings_bytes);
    if (!queues->each || !queues->first_rings)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the water in %d links and tanks", count);

    memset(queues->first_rings, 0, rings_bytes);
    queues->count = count;
    for (size_t i = 0; i < (size_t)count; i++)
        queues->each[i] = (cg_segments){.slots = queues->first_rings + i * CG_LINE_SLOTS, .mask = CG_LINE_SLOTS - 1};
    return CG_OK;
}

static void release_ring(cg_queues *queues, const cg_segments *queue)
{
    if (queue->mask < CG_LINE_SLOTS)
        return;
    queues->grown_bytes -= ((size_t)queue->mask + 1) * sizeof(cg_segment);
    free(queue->slots);
}

void cg_queues_release(cg_queues *queues)
{
    for (int i = 0; i < queues->count; i++)
        release_ring(queues, &queues->each[i]);
    free(queues->each);
    free(queues->first_rings);
}

// Moves a queue to a new ring, larger than the first ones.
static bool move_to_ring(cg_queues *queues, cg_segments *queue, uint32_t slot_count)
{
    cg_segment *slots = calloc(slot_count, sizeof *slots);
    if (!slots)
        return false;
    for (uint32_t i = 0; i < queue->count; i++)
        slots[i] = *cg_segments_at(queue, i);
    release_ring(queues, queue);
    queues->grown_bytes += slot_count * sizeof *slots;
    queue->slots = slots;
    queue->head = 0;
    queue->mask = slot_count - 1;
    return true;
}

bool cg_segments_grow(cg_queues *queues, cg_segments *queue)
{
    if (queues->failure.status != CG_OK)
        return false;
    size_t slot_count = 2 * ((size_t)queue->mask + 1);
    size_t needed_bytes = queues->grown_bytes + slot_count * sizeof(cg_segment);
    if (needed_bytes > queues->reserved_bytes) {
        size_t claim_bytes = needed_bytes - queues->reserved_bytes + RESERVE_MARGIN_BYTES;
        queues->failure.status = cg_task_reserve(queues->task, claim_bytes, &queues->failure);
        if (queues->failure.status != CG_OK)
            return false;
        queues->reserved_bytes += claim_bytes;
    }
    if (slot_count <= MAX_RING_SLOTS && move_to_ring(queues, queue, (uint32_t)slot_count))
        return true;
    cg_fail(&queues->failure, CG_ERR_MEMORY,
            "no memory for more water quality segments; raise the quality TOLERANCE or the QUALITY TIMESTEP");
    return false;
}

void cg_queues_trim(cg_queues *queues)
{
    for (int i = 0; i < queues->count; i++) {
        cg_segments *queue = &queues->each[i];
        uint32_t quarter = (queue->mask + 1) / 4;
        if (quarter > CG_LINE_SLOTS && queue->count <= quarter / 2)
            move_to_ring(queues, queue, quarter); // on failure the larger ring serves
    }
}

void cg_segments_reverse(cg_segments *queue)
{
    for (uint32_t i = 0; i < queue->count / 2; i++) {
        cg_segment *near = cg_segments_at(queue, i), *far = cg_segments_at(queue, queue->count - 1 - i);
        cg_segment held = *near;
        *near = *far;
        *far = held;
    }
}

void cg_segments_set_volume(cg_segments *queue, double volume_ft3)
{
    const double before_ft3 = cg_segments_contents(queue, 0).volume_ft3;
    if (before_ft3 <= 0)
        cg_segments_inlet(queue)->volume_ft3 = volume_ft3;
    for (uint32_t i = 0; before_ft3 > 0 && i < queue->count; i++)
        cg_segments_at(queue, i)->volume_ft3 *= volume_ft3 / before_ft3;
}

cg_parcel cg_segments_contents(const cg_segments *queue, double offset)
{
    cg_parcel contents = {0};
    for (uint32_t i = 0; i < queue->count; i++) {
        const cg_segment *segment = cg_segments_at(queue, i);
        contents.volume_ft3 += segment->volume_ft3;
        contents.mass += segment->volume_ft3 * (segment->quality + offset);
    }
    return contents;
}
