// A progress bar with the time left, on one line of a terminal. A short job never shows it.
#pragma once
#include <stdbool.h>
#include <stdio.h>

// Times are on any one clock.
typedef struct cg_progress {
    FILE *terminal; // NULL to show nothing
    double started_us, drawn_us;
    bool visible;
} cg_progress;

void cg_progress_update(cg_progress *progress, double done, double total, double now_us);
void cg_progress_hide(cg_progress *progress);
