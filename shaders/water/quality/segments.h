// Queues of segments. A segment's true quality is the stored one plus an offset: the clock for a link, 0 for a tank.
#ifndef CG_QUALITY_SEGMENTS_H
#define CG_QUALITY_SEGMENTS_H

// Some water, and the sum of quality times volume over it.
CG_STRUCT(cg_parcel)
{
    double volume_ft3, mass;
};

CG_FN cg_parcel cg_parcel_of(double volume_ft3, double mass)
{
    cg_parcel parcel;
    parcel.volume_ft3 = volume_ft3;
    parcel.mass = mass;
    return parcel;
}

// The place in the arena of a segment, counted from the outlet end.
CG_FN int cg_place(cg_queue queue, int position)
{
    return queue.at + ((queue.head + position) & queue.mask);
}

#define CG_OUTLET(q) SEGMENT(QUEUE(q).at + QUEUE(q).head)
#define CG_INLET(q) SEGMENT(cg_place(QUEUE(q), QUEUE(q).count - 1))

// The next two change the arena, and a copy of the queue, which cg_store_queue then stores.
CG_FN cg_queue cg_appended(cg_stage s, cg_queue queue, double volume_ft3, double quality)
{
    cg_segment water;
    water.volume_ft3 = volume_ft3;
    water.quality = quality;
    SEGMENT(cg_place(queue, queue.count)) = water;
    queue.count++;
    return queue;
}

// Water that is poured in at the inlet blends with a segment whose quality is within the tolerance.
CG_FN cg_queue cg_poured(cg_stage s, cg_queue queue, double volume_ft3, double quality)
{
    int place = cg_place(queue, queue.count - 1);
    cg_segment inlet = SEGMENT(place);
    double difference = quality - inlet.quality;
    if (queue.count == 0 || !(cg_abs(difference) < PLAN(tolerance)))
        return cg_appended(s, queue, volume_ft3, quality);
    inlet.volume_ft3 += volume_ft3;
    inlet.quality += difference * (volume_ft3 / inlet.volume_ft3);
    SEGMENT(place) = inlet;
    return queue;
}

// A ring that is full is listed, with a ticket, to be enlarged before the next step.
CG_FN void cg_store_queue(cg_stage s, int q, cg_queue queue)
{
    QUEUE(q).head = queue.head;
    QUEUE(q).count = queue.count;
    if (queue.count > queue.mask)
        WHOLE(filled, 2 * cg_take_tickets(s, 1)) = q;
}

// Adds a volume from a link's outlet, or all there is, to `drawn`, and stores the queue.
CG_FN cg_parcel cg_draw(cg_stage s, int k, cg_queue queue, double volume_ft3, double offset, cg_parcel drawn)
{
    while (volume_ft3 > 0.0 && queue.count > 0) {
        cg_segment outlet = SEGMENT(queue.at + queue.head);
        double taken_ft3 = cg_min(outlet.volume_ft3, volume_ft3);
        drawn.volume_ft3 += taken_ft3;
        drawn.mass += taken_ft3 * (outlet.quality + offset);
        if (outlet.volume_ft3 > volume_ft3) {
            SEGMENT(queue.at + queue.head).volume_ft3 = outlet.volume_ft3 - volume_ft3;
            break;
        }
        volume_ft3 -= taken_ft3;
        queue.head = (queue.head + 1) & queue.mask;
        queue.count--;
    }
    cg_store_queue(s, k, queue);
    return drawn;
}

CG_FN void cg_append(cg_stage s, int q, double volume_ft3, double quality)
{
    cg_store_queue(s, q, cg_appended(s, QUEUE(q), volume_ft3, quality));
}

CG_FN void cg_pour(cg_stage s, int q, double volume_ft3, double quality)
{
    cg_store_queue(s, q, cg_poured(s, QUEUE(q), volume_ft3, quality));
}

CG_FN void cg_reverse(cg_stage s, int q)
{
    cg_queue queue = QUEUE(q);
    for (int i = 0; i < queue.count / 2; i++) {
        cg_segment held = SEGMENT(cg_place(queue, i));
        SEGMENT(cg_place(queue, i)) = SEGMENT(cg_place(queue, queue.count - 1 - i));
        SEGMENT(cg_place(queue, queue.count - 1 - i)) = held;
    }
}

CG_FN cg_parcel cg_contents(cg_stage s, int q)
{
    cg_queue queue = QUEUE(q);
    double offset = q < PLAN(link_count) ? RUN(clock_h) : 0.0;
    cg_parcel contents = cg_parcel_of(0.0, 0.0);
    for (int i = 0; i < queue.count; i++) {
        cg_segment water = SEGMENT(cg_place(queue, i));
        contents.volume_ft3 += water.volume_ft3;
        contents.mass += water.volume_ft3 * (water.quality + offset);
    }
    return contents;
}

// Scales the segments, of which there must be one, to a new total. The water that this adds or takes away counts as
// inflow or outflow.
CG_FN void cg_stretch(cg_stage s, int q, double volume_ft3)
{
    cg_queue queue = QUEUE(q);
    cg_parcel before = cg_contents(s, q);
    if (before.volume_ft3 <= 0.0)
        CG_INLET(q).volume_ft3 = volume_ft3;
    for (int i = 0; before.volume_ft3 > 0.0 && i < queue.count; i++)
        SEGMENT(cg_place(queue, i)).volume_ft3 *= volume_ft3 / before.volume_ft3;
    CG_BALANCE(inflow, cg_max(cg_contents(s, q).mass - before.mass, 0.0));
    CG_BALANCE(outflow, cg_max(before.mass - cg_contents(s, q).mass, 0.0));
    CG_BALANCE(in_links_ft3, q < PLAN(link_count) ? volume_ft3 - before.volume_ft3 : 0.0);
}

// Moves the rings that the latest step filled to new ones of twice the size, at the end of the arena. Returns false,
// with nothing changed, if the arena has no room for them. A team function.
CG_FN bool cg_enlarge_rings(cg_stage s)
{
    CG_SHARED(i, RUN(filled_count))
    WHOLE(filled, 2 * i + 1) = cg_take_tickets(s, 2 * (QUEUE(WHOLE(filled, 2 * i)).mask + 1));
    int wanted = RUN(used_segments) + cg_count_tickets(s);
    if (wanted > CG_ARENA_ROOM) {
        FEED(need) = CG_AWAITS_ROOM;
        FEED(wanted_segments) = wanted;
        return false;
    }
    CG_SHARED(i, RUN(filled_count))
    {
        int q = WHOLE(filled, 2 * i);
        int at = RUN(used_segments) + WHOLE(filled, 2 * i + 1);
        cg_queue queue = QUEUE(q);
        for (int position = 0; position < queue.count; position++)
            SEGMENT(at + position) = SEGMENT(cg_place(queue, position));
        queue.at = at;
        queue.head = 0;
        queue.mask = 2 * queue.mask + 1;
        QUEUE(q) = queue;
    }
    RUN(used_segments) = wanted;
    RUN(filled_count) = 0;
    cg_barrier(); // before the rings are used
    return true;
}

#endif
