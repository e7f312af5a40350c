#include "client/cli/output/progress.h"

#include "client/cli/output/summary.h"

#include <math.h>

enum { QUIET_US = 400000, REDRAW_US = 100000, BAR_COLUMNS = 30 };

static const char clear_line[] = "\r\033[K";

void cg_progress_bar_update(cg_progress_bar *progress, double done, double total, double now_us)
{
    const double elapsed_us = now_us - progress->started_us;
    if (!progress->terminal || !(done > 0 && total > 0) || elapsed_us < QUIET_US ||
        now_us - progress->drawn_us < REDRAW_US)
        return;

    const double fraction = fmin(done / total, 1);
    char bar[BAR_COLUMNS + 1] = {0};
    for (int column = 0; column < BAR_COLUMNS; column++)
        bar[column] = column < (int)(fraction * BAR_COLUMNS) ? '#' : '.';
    const double left_s = ceil(elapsed_us / 1e6 * (1 - fraction) / fraction);
    if (left_s < 120)
        fprintf(progress->terminal, "%s[%s] %3.0f%%  %.0f s left", clear_line, bar, floor(100 * fraction), left_s);
    else
        fprintf(progress->terminal, "%s[%s] %3.0f%%  %s min left", clear_line, bar, floor(100 * fraction),
                cg_count_text(left_s / 60).text);
    fputs(progress->note, progress->terminal);
    fflush(progress->terminal);
    progress->drawn_us = now_us;
    progress->visible = true;
}

void cg_progress_bar_hide(cg_progress_bar *progress)
{
    if (!progress->visible)
        return;
    fputs(clear_line, progress->terminal);
    fflush(progress->terminal);
    progress->visible = false;
}
