#include "water/study/search/elite.h"

#include <string.h>

cg_status cg_elite_init(const cg_search *search, int room, size_t length, cg_elite *elite, cg_error *err)
{
    *elite = (cg_elite){search, length, .room = room};
    elite->candidates = cg_study_alloc(search->study, (size_t)room, length, err);
    elite->values = cg_study_alloc(search->study, (size_t)room, sizeof *elite->values, err);
    return elite->candidates && elite->values ? CG_OK : err->status;
}

static unsigned char *member(const cg_elite *elite, int i)
{
    return elite->candidates + (size_t)i * elite->length;
}

static size_t distance(const unsigned char *a, const unsigned char *b, size_t length)
{
    size_t count = 0;
    for (size_t k = 0; k < length; k++)
        count += a[k] != b[k];
    return count;
}

void cg_elite_offer(cg_elite *elite, const unsigned char *candidate, double value)
{
    const double close_share = 0.1;
    int nearest = 0, worst = 0;
    size_t least = SIZE_MAX;
    for (int i = 0; i < elite->count; i++) {
        const size_t apart = distance(member(elite, i), candidate, elite->length);
        nearest = apart < least ? i : nearest;
        least = apart < least ? apart : least;
        worst = elite->values[i] > elite->values[worst] ? i : worst;
    }
    const bool is_close = (double)least <= close_share * (double)elite->length * (1 - cg_search_spent(elite->search));
    const int slot = is_close ? nearest : elite->count < elite->room ? elite->count : worst;
    if (slot < elite->count && elite->values[slot] <= value)
        return;
    elite->count += slot == elite->count;
    elite->values[slot] = value;
    memcpy(member(elite, slot), candidate, elite->length);
}

const unsigned char *cg_elite_choose(const cg_elite *elite, cg_random *random, int draws)
{
    int chosen = cg_random_below(random, elite->count);
    for (int i = 1; i < draws; i++) {
        const int other = cg_random_below(random, elite->count);
        chosen = elite->values[other] < elite->values[chosen] ? other : chosen;
    }
    return member(elite, chosen);
}
