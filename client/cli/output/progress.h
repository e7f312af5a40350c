// A progress bar with the time left, on one line of a terminal. A short job never shows it.
#pragma once
#include <stdbool.h>
#include <stdio.h>

// Times are on any one clock.
typedef struct cg_progress_bar {
    FILE *terminal; // NULL to show nothing
    double started_us, drawn_us;
    bool visible;
    char note[36]; // follows the time left
} cg_progress_bar;

void cg_progress_bar_update(cg_progress_bar *progress, double done, double total, double now_us);
void cg_progress_bar_hide(cg_progress_bar *progress);
