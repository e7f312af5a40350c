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
        return at_least_zero(power(c, law->order));
    return at_least_zero(sign * (law->limit - c)) * power(c, law->order - 1);
}

// The loops below cover a queue in whole lines of slots, and so may take in empty slots at either end.
static uint32_t line_count(const cg_segments *queue)
{
    uint32_t slot_count = queue->head % CG_LINE_SLOTS + queue->count;
    return (slot_count > queue->mask ? queue->mask + 1 : slot_count + CG_LINE_SLOTS - 1) / CG_LINE_SLOTS;
}

static cg_segment *line_at(const cg_segments *queue, uint32_t index)
{
    return &queue->slots[((queue->head / CG_LINE_SLOTS + index) * CG_LINE_SLOTS) & queue->mask];
}

// Kept out of line, so that it does not crowd the registers of the common case.
__attribute__((noinline)) static cg_reaction step_any_law(cg_reactor *reactor, double step_s)
{
    const cg_kinetics law = reactor->law;
    pair volume_ft3 = {0}, gain = {0}, change = {0}, bulk_sum = {0}, wall_sum = {0};
    double bulk_per_step = law.bulk_per_s * step_s, signed_step_s = copysign(step_s, law.wall_per_s);
    for (uint32_t i = 0, count = line_count(reactor->water); i < count; i++) {
        cg_segment *line = line_at(reactor->water, i);
        for (cg_segment *slots = line; slots < line + CG_LINE_SLOTS; slots += 2) {
            pair v = {slots[0].volume_ft3, slots[1].volume_ft3}, c = {slots[0].quality, slots[1].quality};
            pair bulk = bulk_per_step == 0 ? both(0) : bulk_per_step * bulk_potential(&law, c);
            pair wall = signed_step_s * at_most(fabs(law.wall_per_s) * c, law.wall_cap_per_s);
            pair next = at_most(at_least_zero(c + bulk + wall), MAX_QUALITY);
            slots[0].quality = next[0];
            slots[1].quality = next[1];

            volume_ft3 += v;
            gain += v * (next - c);
            change += v * magnitude(next - c);
            bulk_sum += v * at_most(magnitude(bulk), MAX_QUALITY);
            wall_sum += v * at_most(magnitude(wall), MAX_QUALITY);
        }
    }
    reactor->change = total(change);
    reactor->volume_ft3 = total(volume_ft3);
    return (cg_reaction){total(gain), total(bulk_sum), total(wall_sum)};
}

// First-order decay takes the same share of every segment, so all the sums follow from the mass.
static cg_reaction step_decay(cg_reactor *reactor, double bulk_share, double wall_share)
{
    const cg_segments water = *reactor->water;
    double share = bulk_share + wall_share;
    pair volume_ft3 = {0}, masses = {0};
    for (uint32_t i = 0, count = line_count(&water); i < count; i++) {
        cg_segment *s = line_at(&water, i);
        pair near_ft3 = {s[0].volume_ft3, s[1].volume_ft3}, near = {s[0].quality, s[1].quality};
        pair far_ft3 = {s[2].volume_ft3, s[3].volume_ft3}, far = {s[2].quality, s[3].quality};
        volume_ft3 += near_ft3 + far_ft3;
        masses += near_ft3 * near + far_ft3 * far;
        near *= 1 - share;
        far *= 1 - share;
        s[0].quality = near[0];
        s[1].quality = near[1];
        s[2].quality = far[0];
        s[3].quality = far[1];
    }
    double mass = total(masses);
    reactor->change = share * mass;
    reactor->volume_ft3 = total(volume_ft3);
    return (cg_reaction){-share * mass, bulk_share * mass, wall_share * mass};
}

cg_reaction cg_kinetics_step(cg_reactor *reactors, int count, double step_s, bool can_be_negative)
{
    cg_reaction sum = {0};
    for (int i = 0; i < count; i++) {
        const cg_kinetics *law = &reactors[i].law;
        double bulk_share = -law->bulk_per_s * step_s, wall_share = -law->wall_per_s * step_s;
        bool is_linear = (bulk_share == 0 || (law->order == 1 && law->limit == 0)) && law->wall_cap_per_s == INFINITY;
        bool stays_in_range = !can_be_negative && bulk_share >= 0 && wall_share >= 0 && bulk_share + wall_share <= 1;
        cg_reaction one = is_linear && stays_in_range ? step_decay(&reactors[i], bulk_share, wall_share)
                                                      : step_any_law(&reactors[i], step_s);
        sum.gain += one.gain;
        sum.bulk += one.bulk;
        sum.wall += one.wall;
    }
    return sum;
}
