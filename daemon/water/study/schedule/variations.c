// Random changes to a timetable.
#include "water/study/schedule/timetable.h"

#include <string.h>

// One pump's slots.
typedef struct line {
    cg_gear *gears;
    int count;
    const cg_scheduled_pump *pump;
} line;

// Slots with one gear, which may go round the end.
typedef struct stretch {
    int first, length;
} stretch;

static line line_of(const cg_timetable_rules *rules, cg_gear *timetable, int pump)
{
    return (line){timetable + (size_t)pump * (size_t)rules->slot_count, rules->slot_count,
                  &rules->options->pumps[pump]};
}

static line any_line(const cg_timetable_rules *rules, cg_random *random, cg_gear *timetable)
{
    return line_of(rules, timetable, cg_random_below(random, rules->options->pump_count));
}

// From one turn before the first slot to one after the last.
static cg_gear *at(line l, int slot)
{
    return &l.gears[slot < 0 ? slot + l.count : slot >= l.count ? slot - l.count : slot];
}

static void paint(line l, int first, int length, cg_gear gear)
{
    first = (int)(at(l, first) - l.gears);
    for (int i = 0; i < length && i < l.count; i++)
        *at(l, first + i) = gear;
}

static stretch stretch_from(line l, int first)
{
    stretch s = {first, 1};
    while (s.length < l.count && *at(l, first + s.length) == l.gears[first])
        s.length++;
    return s;
}

static bool switches_at(line l, int slot)
{
    return l.gears[slot] != *at(l, slot - 1);
}

// Each stretch is as likely as any other, however short.
static stretch any_stretch(line l, cg_random *random)
{
    int chosen = CG_NONE;
    for (int slot = 0, seen = 0; slot < l.count; slot++)
        if (switches_at(l, slot) && cg_random_below(random, ++seen) == 0)
            chosen = slot;
    return stretch_from(l, chosen == CG_NONE ? cg_random_below(random, l.count) : chosen);
}

// Small numbers are likelier.
static int up_to(cg_random *random, int most)
{
    return (int)pow(most + 1, cg_random_fraction(random));
}

static cg_gear running_gear(line l, cg_random *random)
{
    const cg_gear nearby = l.gears[cg_random_below(random, l.count)];
    return nearby > 0 ? nearby : (cg_gear)(1 + cg_random_below(random, cg_top_gear(l.pump)));
}

// Until the pump keeps the rules, the shortest stretch that is in the way gives place to the one before it.
static void mend_line(const cg_timetable_rules *rules, line l)
{
    for (;;) {
        int starts = 0, switches = 0;
        for (int slot = 1; slot < l.count; slot++) {
            starts += l.gears[slot] > 0 && l.gears[slot - 1] == 0;
            switches += l.gears[slot] != l.gears[slot - 1];
        }
        starts += l.gears[0] > 0 && l.gears[l.count - 1] == 0;
        if (starts <= rules->options->most_starts && switches <= rules->most_switches)
            return;
        stretch shortest = {0, l.count + 1};
        for (int slot = 0; slot < l.count; slot++) {
            const stretch s = switches_at(l, slot) ? stretch_from(l, slot) : shortest;
            const bool is_in_way = switches > rules->most_switches || l.gears[slot] == 0 || *at(l, slot - 1) == 0;
            shortest = is_in_way && s.length < shortest.length ? s : shortest;
        }
        paint(l, shortest.first, shortest.length, *at(l, shortest.first - 1));
    }
}

void cg_timetable_mend(const cg_timetable_rules *rules, cg_gear *timetable)
{
    for (int p = 0; p < rules->options->pump_count; p++)
        mend_line(rules, line_of(rules, timetable, p));
}

void cg_timetable_draw(const cg_timetable_rules *rules, cg_random *random, cg_gear *timetable)
{
    memset(timetable, 0, rules->length);
    for (int p = 0; p < rules->options->pump_count; p++) {
        const line l = line_of(rules, timetable, p);
        const int runs = 1 + rules->options->request.duration_s / 43200;
        for (int i = 0; i < runs && i < l.count; i++)
            paint(l, cg_random_below(random, l.count), 1 + cg_random_below(random, 2 * l.count / runs),
                  running_gear(l, random));
        mend_line(rules, l);
    }
}

// Moves the start of a stretch, so that the pump does more, or less.
static void move_switch(line l, cg_random *random, int slots, bool does_more)
{
    const int first = any_stretch(l, random).first;
    const cg_gear before = *at(l, first - 1), after = l.gears[first];
    if (before == after)
        paint(l, first, slots, does_more ? (cg_gear)cg_top_gear(l.pump) : 0);
    else if ((after > before) == does_more)
        paint(l, first - slots, slots, after);
    else
        paint(l, first, slots, before);
}

static void slide(line l, cg_random *random, int slots)
{
    const stretch s = any_stretch(l, random);
    const cg_gear gear = l.gears[s.first], before = *at(l, s.first - 1), after = *at(l, s.first + s.length);
    const bool is_later = cg_random_chance(random, 0.5);
    paint(l, s.first, s.length, is_later ? before : after);
    paint(l, is_later ? s.first + slots : s.first - slots, s.length, gear);
}

// Takes a run or a rest away, and makes up for it elsewhere.
static void relocate(line from, line to, cg_random *random)
{
    const stretch s = any_stretch(from, random), other = any_stretch(from, random);
    const stretch shorter = s.length < other.length ? s : other;
    const bool was_running = from.gears[shorter.first] > 0;
    paint(from, shorter.first, shorter.length, was_running ? 0 : running_gear(from, random));
    if (cg_random_chance(random, 0.5))
        move_switch(to, random, shorter.length, was_running);
    else
        paint(to, cg_random_below(random, to.count), shorter.length, was_running ? running_gear(to, random) : 0);
}

static void exchange(line a, line b, cg_random *random)
{
    const int first = any_stretch(a, random).first, end = any_stretch(b, random).first;
    for (int slot = first; slot < (end > first ? end : end + a.count); slot++) {
        const double speed = cg_gear_speed(a.pump, *at(a, slot));
        *at(a, slot) = cg_nearest_gear(a.pump, cg_gear_speed(b.pump, *at(b, slot)));
        *at(b, slot) = cg_nearest_gear(b.pump, speed);
    }
}

static void change_speed(line l, cg_random *random, bool is_faster)
{
    const int top = cg_top_gear(l.pump), steps = up_to(random, top / 4 + 1) * (is_faster ? 1 : -1);
    const stretch s = cg_random_chance(random, 0.5)
                          ? any_stretch(l, random)
                          : (stretch){cg_random_below(random, l.count), up_to(random, l.count)};
    for (int slot = s.first; slot < s.first + s.length; slot++)
        if (*at(l, slot) > 0)
            *at(l, slot) = (cg_gear)fmin(fmax(*at(l, slot) + steps, 1), top);
}

// Opens a short run or rest somewhere.
static bool flip(line l, cg_random *random, int slots)
{
    const int first = cg_random_below(random, l.count);
    const bool does_more = l.gears[first] == 0;
    paint(l, first, slots, does_more ? running_gear(l, random) : 0);
    return does_more;
}

// Most changes come in pairs that pump about as much water as before, since the tanks must end as full as they began.
static void vary_once(const cg_timetable_rules *rules, cg_random *random, int reach, cg_gear *timetable)
{
    const line a = any_line(rules, random, timetable), b = any_line(rules, random, timetable);
    const int slots = up_to(random, reach), kind = cg_random_below(random, 20);
    const int other_slots = cg_random_chance(random, 0.6) ? slots : up_to(random, reach);
    const bool does_more = cg_random_chance(random, 0.5);
    if (cg_top_gear(a.pump) > 1 && cg_random_chance(random, 0.5)) {
        change_speed(a, random, does_more);
        if (kind < 8)
            change_speed(b, random, !does_more);
        else if (kind < 12)
            move_switch(b, random, slots, !does_more);
    } else if (kind < 11) {
        move_switch(a, random, slots, does_more);
        if (kind >= 3)
            move_switch(b, random, other_slots, !does_more);
    } else if (kind < 13) {
        slide(a, random, up_to(random, 2 * reach < a.count ? 2 * reach : a.count));
    } else if (kind < 16) {
        move_switch(b, random, other_slots, !flip(a, random, slots));
    } else if (kind < 18 || a.gears == b.gears) {
        relocate(a, b, random);
    } else {
        exchange(a, b, random);
    }
    mend_line(rules, a);
    mend_line(rules, b);
}

void cg_timetable_vary(const cg_timetable_rules *rules, cg_random *random, int reach, cg_gear *timetable)
{
    do
        vary_once(rules, random, reach, timetable);
    while (cg_random_chance(random, 0.3));
}

// Takes a period from the other, for all pumps or for some.
void cg_timetable_cross(const cg_timetable_rules *rules, cg_random *random, const cg_gear *other, cg_gear *timetable)
{
    const int first = cg_random_below(random, rules->slot_count),
              length = 1 + cg_random_below(random, rules->slot_count);
    const double share = cg_random_chance(random, 0.5) ? 1 : 0.5;
    for (int p = 0; p < rules->options->pump_count; p++) {
        const line l = line_of(rules, timetable, p);
        for (int i = cg_random_chance(random, share) ? 0 : length; i < length; i++)
            *at(l, first + i) = other[at(l, first + i) - timetable];
        mend_line(rules, l);
    }
}
