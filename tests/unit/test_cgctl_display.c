#include "client/cli/output/progress.h"
#include "client/cli/output/summary.h"
#include "tests/support/support.h"

#include <stdlib.h>

#define expect_text(short_text, expected)     \
    do {                                      \
        const cg_short_text got = short_text; \
        cr_expect_str_eq(got.text, expected); \
    } while (0)

Test(cgctl_display, quantities_are_written_for_people)
{
    expect_text(cg_elapsed_text(41.26), "41.3 µs");
    expect_text(cg_elapsed_text(999.7), "1 ms");
    expect_text(cg_elapsed_text(2.5e6), "2.5 s");
    expect_text(cg_elapsed_text(3.6e9), "3600 s");
    expect_text(cg_clock_text(26 * 3600 + 300), "26:05");
    expect_text(cg_clock_text(61), "0:01:01");
    expect_text(cg_count_text(999), "999");
    expect_text(cg_count_text(1234567), "1,234,567");
    expect_text(cg_count_text(-123456), "-123,456");
}

Test(cgctl_display, the_bar_waits_for_a_long_job_and_gives_the_time_left)
{
    char *shown;
    size_t size;
    cg_progress_bar progress = {.terminal = open_memstream(&shown, &size)};
    cg_progress_bar_update(&progress, 1, 100, 1e4);
    cr_expect_not(progress.visible);
    cg_progress_bar_update(&progress, 25, 100, 10e6);
    test_expect_contains(shown, "[#######.......................]  25%  30 s left");
    cg_progress_bar_hide(&progress);
    fclose(progress.terminal);
    test_expect_contains(shown, "left\r\033[K");
    free(shown);
}
