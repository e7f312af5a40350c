// Simulation times as people write them.
#pragma once
#include <stdio.h>

typedef struct cg_clock_string {
    char text[24];
} cg_clock_string;

// "26:05", or "26:05:30" when there are seconds. Returned by value, for use as an argument.
static inline cg_clock_string cg_clock_time(int time_s)
{
    cg_clock_string clock;
    if (time_s % 60 == 0)
        snprintf(clock.text, sizeof clock.text, "%d:%02d", time_s / 3600, time_s / 60 % 60);
    else
        snprintf(clock.text, sizeof clock.text, "%d:%02d:%02d", time_s / 3600, time_s / 60 % 60, time_s % 60);
    return clock;
}
