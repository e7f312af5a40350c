// The check of heads against its own laws: it passes what the solver found, and catches a head that is moved.
#include "tests/support/support.h"
#include "tests/unit/water_rig.h"
#include "water/report/head_check.h"
#include "water/report/power_table.h"

#include <stdio.h>

// One link "X" leads to junction B, which has the given demand.
static void expect_checked(const char *formula, const char *link, double demand_lps, bool corrected)
{
    char inp[1024];
    snprintf(inp, sizeof inp,
             "[OPTIONS]\nUNITS LPS\nHEADLOSS %s\nACCURACY 1e-8\n[JUNCTIONS]\nA 0 1\nB 0 %g\n[RESERVOIRS]\nR 80\n"
             "[VALVES]\nFeed R A 300 TCV 1\n[CURVES]\nOne 10 30\nFalling 0 50\nFalling 5 45\nFalling 12 30\n"
             "Falling 20 5\nRising 0 0\nRising 5 2\nRising 20 11\nOpening 20 10\nOpening 60 50\n%s\n",
             formula, demand_lps, link);
    cg_network *network = water_network(inp);
    cg_model model = *cg_network_model(network);
    model.options.corrected = corrected;
    const cg_edit edit = cg_edit_of(CG_EDIT_PARAMETER, CG_CORRECTED, CG_SET, 1);
    const cg_scenarios scenario = {.count = 1, .shared = &edit, .shared_count = 1};
    cg_run_options options = cg_run_defaults(network, 0);
    options.scenarios = corrected ? &scenario : NULL;
    cg_task task = {0};
    cg_run *run = NULL;
    const cg_instant *solved = NULL;
    cg_error err;
    cr_assert_eq(cg_run_create(network, &options, &task, &run, &err), CG_OK, "%s", err.message);
    cr_assert_eq(cg_run_step(run, &solved, &err), CG_OK, "%s", err.message);

    const double tolerance_ft = 1e-5; // the solver gives an open valve 1e-6 ft per cfs
    cg_head_check *check = cg_head_check_create(&model);
    int worst = CG_NONE;
    cr_expect_lt(cg_head_check_error_ft(check, solved, &worst), tolerance_ft, "%s %s", formula, link);
    double head_ft[] = {solved->head_ft[0], solved->head_ft[1] + 0.5, solved->head_ft[2]};
    cg_instant moved = *solved;
    moved.head_ft = head_ft;
    cr_expect_float_eq(cg_head_check_error_ft(check, &moved, &worst), 0.5, tolerance_ft, "%s %s", formula, link);
    cr_expect_eq(worst, cg_model_find(&model, CG_LINKS, "X"));
    head_ft[1] = NAN;
    cr_expect(isinf(cg_head_check_error_ft(check, &moved, &worst)), "a NaN must not pass where nothing is cut off");
    cg_head_check_destroy(check);
    cg_run_destroy(run);
    cg_network_destroy(network);
}

Test(head_check, catches_a_pipe_under_each_formula)
{
    expect_checked("H-W", "[PIPES]\nX A B 500 100 120 3", 10, false);
    expect_checked("H-W", "[PIPES]\nX B A 500 100 120 3", 10, false);
    expect_checked("C-M", "[PIPES]\nX A B 500 100 0.012 3", 10, false);
    const double laminar_to_turbulent_lps[] = {0.01, 0.04, 0.06, 0.5};
    for (int i = 0; i < 4; i++)
        expect_checked("D-W", "[PIPES]\nX A B 500 20 0.1 3", laminar_to_turbulent_lps[i], false);
}

Test(head_check, catches_each_kind_of_pump_and_valve)
{
    static const char *const links[] = {"[PUMPS]\nX A B HEAD One SPEED 0.9",
                                        "[PUMPS]\nX A B HEAD Falling SPEED 1.1",
                                        "[PUMPS]\nX A B POWER 3 SPEED 0.8",
                                        "[VALVES]\nX A B 100 PRV 200 4",
                                        "[VALVES]\nX A B 100 PSV 1 4",
                                        "[VALVES]\nX A B 100 FCV 50 4",
                                        "[VALVES]\nX A B 100 TCV 20 4",
                                        "[VALVES]\nX A B 100 PBV 7",
                                        "[VALVES]\nX B A 100 PBV 7",
                                        "[VALVES]\nX A B 100 PBV 0.1 40",
                                        "[VALVES]\nX B A 100 GPV Rising",
                                        "[VALVES]\nX A B 100 PCV 50 2",
                                        "[VALVES]\nX A B 100 PCV 10 0.1 Opening",
                                        "[VALVES]\nX A B 100 PCV 40 2 Opening",
                                        "[VALVES]\nX A B 100 PCV 80 2 Opening"};
    for (size_t i = 0; i < sizeof links / sizeof *links; i++) {
        expect_checked("H-W", links[i], 10, false);
        expect_checked("H-W", links[i], 10, true);
    }
}

Test(head_check, the_table_of_powers_agrees_with_the_library)
{
    const double powers[] = {-0.9, 1.333, 1.852, 4.871};
    for (int p = 0; p < 4; p++) {
        cg_power_table table;
        cg_power_table_fill(&table, powers[p]);
        double worst = 0;
        for (int i = -5000; i < 5000; i++)
            worst = fmax(worst, fabs(cg_power_of(&table, exp(i / 97.0)) / pow(exp(i / 97.0), powers[p]) - 1));
        cr_expect_lt(worst, 1e-10);
        cr_expect_eq(cg_power_of(&table, 0), pow(0, powers[p]));
    }
}
