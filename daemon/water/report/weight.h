// The weight that a run's totals give to each instant.
#pragma once
#include "water/simulation/instant.h"

// The hours for which the instant before held, now that `instant` has come: the step, cut at the duration.
static inline double cg_weight_h(int previous_time_s, const cg_instant *instant, int duration_s)
{
    int end_s = instant->time_s < duration_s ? instant->time_s : duration_s;
    return end_s > previous_time_s ? (end_s - previous_time_s) / 3600.0 : 0;
}

// Such a run has no step, and its one solution stands for an hour.
static inline bool cg_is_only_instant(const cg_instant *instant)
{
    return instant->is_last && instant->time_s == 0;
}
