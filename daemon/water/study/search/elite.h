// A pool of good candidates, each a string of bytes, from which the chains of a search start again.
#pragma once
#include "water/study/search/search.h"

typedef struct cg_elite {
    const cg_search *search;
    size_t length; // of a candidate
    int count, room;
    unsigned char *candidates; // [room][length]
    double *values;            // [room]
} cg_elite;

cg_status cg_elite_init(const cg_search *search, int room, size_t length, cg_elite *elite, cg_error *err);

// A candidate competes with the one most like it, if that is close, and otherwise with the worst. So unlike ones last,
// though less and less as the budget is spent.
void cg_elite_offer(cg_elite *elite, const unsigned char *candidate, double value);

const unsigned char *cg_elite_choose(const cg_elite *elite, cg_random *random, int draws); // the best of so many
