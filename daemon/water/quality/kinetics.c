#include "water/quality/kinetics.h"

#include "water/quality/constants.h"

#define MAX_QUALITY 1e30 // runaway growth stops here, so that every result stays finite
#define MIN_DENOMINATOR (1e-6 / CG_LITRES_PER_FT3)

// Two segments at a time: every 64-bit processor has vectors of this width, and most queues are short.
typedef double pair __attribute__((vector_size(2 * sizeof(double))));
typedef int64_t pair_mask __attribute__((vector_size(sizeof(pair))));

static pair both(double x)
{
    return (pair){x, x};
}

static pair choose(pair_mask condition, pair yes, pair no)
{
    return (pair)((condition & (pair_mask)yes) | (~condition & (pair_mask)no));
}

static pair at_least_zero(pair x) // and 0 for NaN
{
    return choose(x > 0, x, both(0));
}

static pair at_most(pair x, double limit)
{
    return choose(x < limit, x, both(limit));
}

static pair magnitude(pair x)
{
    return (pair)((pair_mask)x & INT64_MAX);
}

static double total(pair x)
{
    return x[0] + x[1];
}

static pair power(pair c, double exponent)
{
    if (exponent == 0)
        return both(1);
    if (exponent == 1)
        return c;
    if (exponent == 2)
        return c * c;
    return (pair){c[0] > 0 ? pow(c[0], exponent) : 0, c[1] > 0 ? pow(c[1], exponent) : 0};
}

// The bulk rate over its coefficient.
static pair bulk_potential(const cg_kinetics *law, pair c)
{
    double sign = law->bulk_per_s < 0 ? -1 : 1;
    if (law->order < 0) {
        pair denominator = law->limit + sign * c;
        pair least = choose(denominator < 0, both(-MIN_DENOMINATOR), both(MIN_DENOMINATOR));
        return at_least_zero(c / choose(magnitude(denominator) < MIN_DENOMINATOR, least, denominator));
    }
    if (law->order == 0 || law->limit == 0)
        return power(c, law->order);
    return at_least_zero(sign * (law->limit - c)) * power(c, law->order - 1);
}

// The loops below cover the queue in aligned pairs of slots, and so may take in an empty slot at either end.
static uint32_t pair_count(const cg_queue *queue)
{
    uint32_t slot_count = (queue->head & 1) + queue->count;
    return slot_count > queue->mask ? (queue->mask + 1) / 2 : (slot_count + 1) / 2;
}

static cg_segment *pair_at(const cg_queue *queue, uint32_t index)
{
    return &queue->slots[(queue->head + 2 * index) & queue->mask & ~1U];
}

static cg_reaction step_any_law(const cg_kinetics *law, cg_queue *queue, double step_s)
{
    pair volume_ft3 = {0}, gain = {0}, change = {0}, bulk_sum = {0}, wall_sum = {0};
    double bulk_per_step = law->bulk_per_s * step_s, signed_step_s = copysign(step_s, law->wall_per_s);
    for (uint32_t i = 0, count = pair_count(queue); i < count; i++) {
        cg_segment *slots = pair_at(queue, i);
        pair v = {slots[0].volume_ft3, slots[1].volume_ft3}, c = {slots[0].quality, slots[1].quality};
        pair bulk = bulk_per_step == 0 ? both(0) : bulk_per_step * bulk_potential(law, c);
        pair wall = signed_step_s * at_most(fabs(law->wall_per_s) * c, law->wall_cap_per_s);
        pair next = at_most(at_least_zero(c + bulk + wall), MAX_QUALITY);
        slots[0].quality = next[0];
        slots[1].quality = next[1];

        volume_ft3 += v;
        gain += v * (next - c);
        change += v * magnitude(next - c);
        bulk_sum += v * at_most(magnitude(bulk), MAX_QUALITY);
        wall_sum += v * at_most(magnitude(wall), MAX_QUALITY);
    }
    return (cg_reaction){total(volume_ft3), total(gain), total(change), total(bulk_sum), total(wall_sum)};
}

// First-order decay takes the same share of every segment, so all the sums follow from the mass.
static cg_reaction step_decay(cg_queue *queue, double bulk_share, double wall_share)
{
    pair volume_ft3 = {0}, masses = {0};
    double share = bulk_share + wall_share;
    for (uint32_t i = 0, count = pair_count(queue); i < count; i++) {
        cg_segment *slots = pair_at(queue, i);
        pair v = {slots[0].volume_ft3, slots[1].volume_ft3}, c = {slots[0].quality, slots[1].quality};
        pair next = c * (1 - share);
        slots[0].quality = next[0];
        slots[1].quality = next[1];
        volume_ft3 += v;
        masses += v * c;
    }
    double mass = total(masses);
    return (cg_reaction){total(volume_ft3), -share * mass, share * mass, bulk_share * mass, wall_share * mass};
}

cg_reaction cg_kinetics_step(const cg_kinetics *law, cg_queue *queue, double step_s)
{
    double bulk_share = -law->bulk_per_s * step_s, wall_share = -law->wall_per_s * step_s;
    bool first_order = (bulk_share == 0 || (law->order == 1 && law->limit == 0)) && law->wall_cap_per_s == INFINITY;
    if (first_order && bulk_share >= 0 && wall_share >= 0 && bulk_share + wall_share <= 1)
        return step_decay(queue, bulk_share, wall_share);
    return step_any_law(law, queue, step_s);
}
