// The water in a link or a tank, as a queue of segments from its outlet end to its inlet end, kept in one ring.
#pragma once
#include "base/task.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

enum { CG_LINE_SLOTS = 4 }; // a cache line of segments, and the smallest ring

typedef struct cg_segment {
    double volume_ft3, quality;
} cg_segment;

// Some water, and the sum of quality times volume over it.
typedef struct cg_parcel {
    double volume_ft3, mass;
} cg_parcel;

// Slots outside the queue hold no volume, so a vector loop may run over them.
typedef struct cg_segments {
    cg_segment *slots; // [mask + 1], a power of two
    uint32_t head, count, mask;
    double flow_cfs; // of a link: the size of its flow, kept here because each visit reads both
} cg_segments;

// Owns a run's queues and accounts for their memory.
typedef struct cg_queues {
    cg_segments *each; // [count]
    int count;
    cg_segment *first_rings; // one block, for the queues that have not outgrown it
    size_t grown_bytes, reserved_bytes;
    cg_task *task;
    cg_error failure; // of the first queue that could not grow; its status is CG_OK until then
} cg_queues;

// The queues start empty. The caller releases a zeroed or half-built set too.
cg_status cg_queues_init(cg_queues *queues, int count, cg_task *task, cg_error *err);
void cg_queues_release(cg_queues *queues);

// Gives back the memory of rings that are mostly empty.
void cg_queues_trim(cg_queues *queues);

// Doubles a ring, or returns false with the reason in queues->failure.
bool cg_segments_grow(cg_queues *queues, cg_segments *queue);

void cg_segments_reverse(cg_segments *queue);

// Scales the segments, of which there must be one, to a new total.
void cg_segments_set_volume(cg_segments *queue, double volume_ft3);

// Here and below, a segment's true quality is the stored one plus `offset`.
cg_parcel cg_segments_contents(const cg_segments *queue, double offset);

// Counted from the outlet end.
static inline cg_segment *cg_segments_at(const cg_segments *queue, uint32_t position)
{
    return &queue->slots[(queue->head + position) & queue->mask];
}

static inline cg_segment *cg_segments_outlet(const cg_segments *queue)
{
    return &queue->slots[queue->head];
}

static inline cg_segment *cg_segments_inlet(const cg_segments *queue)
{
    return cg_segments_at(queue, queue->count - 1);
}

static inline void cg_segments_drop_outlet(cg_segments *queue)
{
    cg_segments_outlet(queue)->volume_ft3 = 0;
    queue->head = (queue->head + 1) & queue->mask;
    queue->count--;
}

static inline void cg_segments_drop_inlet(cg_segments *queue)
{
    cg_segments_inlet(queue)->volume_ft3 = 0;
    queue->count--;
}

// Starts a new segment at the inlet. When the ring cannot grow the water is lost, and queues->failure ends the run.
static inline void cg_segments_append(cg_queues *queues, cg_segments *queue, cg_segment segment)
{
    if (queue->count > queue->mask && !cg_segments_grow(queues, queue))
        return;
    *cg_segments_at(queue, queue->count++) = segment;
}

// Pours water in at the inlet, where it blends with a segment whose quality is within the tolerance.
static inline void cg_segments_pour(cg_queues *queues, cg_segments *queue, cg_segment water, double tolerance)
{
    cg_segment *inlet = cg_segments_inlet(queue);
    double difference = water.quality - inlet->quality;
    if (queue->count > 0 && fabs(difference) < tolerance) {
        inlet->volume_ft3 += water.volume_ft3;
        inlet->quality += difference * (water.volume_ft3 / inlet->volume_ft3);
    } else {
        cg_segments_append(queues, queue, water);
    }
}

// Adds a volume from the outlet, or all there is, to `drawn`.
static inline void cg_segments_draw(cg_segments *queue, double volume_ft3, double offset, cg_parcel *drawn)
{
    while (volume_ft3 > 0 && queue->count > 0) {
        cg_segment *outlet = cg_segments_outlet(queue);
        if (outlet->volume_ft3 > volume_ft3) {
            drawn->volume_ft3 += volume_ft3;
            drawn->mass += volume_ft3 * (outlet->quality + offset);
            outlet->volume_ft3 -= volume_ft3;
            return;
        }
        drawn->volume_ft3 += outlet->volume_ft3;
        drawn->mass += outlet->volume_ft3 * (outlet->quality + offset);
        volume_ft3 -= outlet->volume_ft3;
        cg_segments_drop_outlet(queue);
    }
}
