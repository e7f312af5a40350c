// A simulation that its caller keeps: stepped, edited, read and reset, on the CPU and in the shaders.
#include "tests/unit/matrix_rig.h"
#include "tests/unit/water_rig.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 21, HOUR_S = 3600, PICKS = 4 }; // more scenarios than the lanes that the tests allow

static const char *const town =
    "[OPTIONS]\nUNITS CFS\n[JUNCTIONS]\nA 0 0\nB 0 1 DAY\nC 0 0.5\n[RESERVOIRS]\nS 0\n[TANKS]\nT 80 5 0 10 40 0\n"
    "[PIPES]\nP A B 1000 12 100\nQ B T 1000 12 100\nR B C 500 8 100\n[PUMPS]\nU S A HEAD H\n[CURVES]\nH 3 100\n"
    "[PATTERNS]\nDAY 0.5 1 2 1.5\n[CONTROLS]\nLINK U CLOSED IF NODE T ABOVE 9\nLINK U OPEN IF NODE T BELOW 3\n";
enum { B = 1, C = 2, T = 4, R = 2, U = 3 };
static const cg_pick picks[PICKS] = {
    {CG_FIELD_HEAD, T, 1}, {CG_FIELD_HEAD, C, 1}, {CG_FIELD_FLOW, U, 1}, {CG_FIELD_DEMAND, C, 1}};

typedef struct seen {
    double values[COUNT][PICKS];
    cg_outcome outcomes[COUNT];
} seen;

static cg_status keep(void *context, const cg_batch_rows *rows, cg_error *err)
{
    (void)err;
    seen *s = context;
    for (int i = 0; i < rows->count; i++) {
        memcpy(s->values[rows->first + i], rows->values + (size_t)i * rows->stride, sizeof *s->values);
        s->outcomes[rows->first + i] = rows->outcomes[i];
    }
    return CG_OK;
}

static cg_batch_options ending_after(const int *duration_s)
{
    return (cg_batch_options){
        .duration_s = *duration_s, .pick_count = PICKS, .picks = picks, .time_count = 1, .times_s = duration_s};
}

static seen advance(cg_simulation *simulation, const cg_scenarios *changes, int duration_s)
{
    seen s = {0};
    cg_error err;
    const cg_batch_options options = ending_after(&duration_s);
    cr_assert_eq(cg_simulation_edit(simulation, changes, &err), CG_OK, "%s", err.message);
    cr_assert_eq(cg_simulation_advance(simulation, &options, &(cg_task){0}, keep, &s, NULL, &err), CG_OK, "%s",
                 err.message);
    return s;
}

static cg_simulation *create(const cg_network *network, cg_gpu *gpu, int kept_count, const cg_scenarios *base)
{
    const cg_simulation_options options = {.gpu = gpu, .shape = {4, 2}, .kept_count = kept_count, .base = base};
    cg_simulation *simulation = NULL;
    cg_error err;
    cr_assert_eq(cg_simulation_create(network, &options, &(cg_task){0}, &simulation, &err), CG_OK);
    return simulation;
}

static cg_edit timed(cg_edit edit, int time_s)
{
    edit.time_s = time_s;
    return edit;
}

// The third hour's change needs arrays that the rows did not have, and the base's at 2:00 falls on a step's end.
static void check_steps_against_one_run(cg_gpu *gpu)
{
    cg_network *network = water_network(town);
    double cells[COUNT];
    for (int i = 0; i < COUNT; i++)
        cells[i] = 0.05 * i;
    const cg_edit draw = {CG_EDIT_EXTRA_DEMAND, C, CG_ADD, 0, CG_NONE, CG_NONE, 1, 0};
    const cg_edit opening = cg_edit_of(CG_EDIT_EMITTER, B, CG_SET, 0.05);
    const cg_edit base[] = {cg_edit_of(CG_EDIT_PARAMETER, CG_DEMAND_MULTIPLIER, CG_SCALE, 1.1),
                            timed(cg_edit_of(CG_EDIT_EXTRA_DEMAND, B, CG_ADD, 0.25), 2 * HOUR_S)};
    const cg_edit all[] = {base[0], base[1], timed(draw, HOUR_S), timed(opening, 3 * HOUR_S)};
    cg_simulation *whole = create(network, gpu, 0, NULL);
    const seen expected = advance(
        whole, &(cg_scenarios){COUNT, .shared_count = 4, .shared = all, .column_count = 1, .cells = cells}, 6 * HOUR_S);

    cg_simulation *stepped = create(network, gpu, COUNT, &(cg_scenarios){1, .shared_count = 2, .shared = base});
    advance(stepped, NULL, HOUR_S);
    advance(stepped, &(cg_scenarios){COUNT, .shared_count = 1, .shared = &draw, .column_count = 1, .cells = cells},
            HOUR_S);
    advance(stepped, NULL, HOUR_S);
    advance(stepped, &(cg_scenarios){COUNT, .shared_count = 1, .shared = &opening}, HOUR_S);
    const seen found = advance(stepped, NULL, 2 * HOUR_S);
    for (int i = 0; i < COUNT; i++) {
        cr_expect_eq(found.outcomes[i].time_s, 6 * HOUR_S);
        for (int p = 0; p < PICKS; p++) // the run without outflows at first rounds a little differently
            cr_expect_float_eq(found.values[i][p], expected.values[i][p], 1e-7, "scenario %d, pick %d", i, p);
    }
    cr_expect_neq(found.values[0][0], found.values[COUNT - 1][0]);
    cg_simulation_destroy(stepped);
    cg_simulation_destroy(whole);
    cg_network_destroy(network);
}

static void check_clocks_and_resets(cg_gpu *gpu)
{
    cg_network *network = water_network(town);
    cg_simulation *simulation = create(network, gpu, COUNT, NULL);
    const seen first = advance(simulation, NULL, HOUR_S);
    const cg_edit closure = cg_edit_of(CG_EDIT_STATUS, R, CG_SET, 0);
    const seen closed = advance(simulation, &(cg_scenarios){COUNT, .shared_count = 1, .shared = &closure}, HOUR_S);
    cr_expect_eq(closed.outcomes[5].verdict, CG_VERDICT_CUT_OFF);
    cg_simulation_reset(simulation, (const bool[COUNT]){[5] = true});
    const seen later = advance(simulation, NULL, HOUR_S);
    cr_expect_eq(later.outcomes[5].time_s, HOUR_S);
    cr_expect_arr_eq(later.values[5], first.values[5], sizeof *later.values);
    cr_expect_eq(later.outcomes[6].time_s, 3 * HOUR_S);
    cr_expect(isnan(later.values[6][1]), "the closure lasts");

    seen read = {0};
    cg_error err;
    const cg_batch_options options = ending_after(&(int){0});
    for (int i = 0; i < 2; i++) {
        cr_assert_eq(cg_simulation_read(simulation, &options, &(cg_task){0}, keep, &read, &err), CG_OK);
        cr_expect_arr_eq(read.values[5], later.values[5], sizeof *later.values);
        cr_expect_eq(read.outcomes[6].time_s, 3 * HOUR_S);
    }
    cg_simulation_destroy(simulation);
    cg_network_destroy(network);
}

// No pipe carries a flow of 1e300.
static void check_failures(cg_gpu *gpu)
{
    cg_network *network = water_network(town);
    cg_simulation *simulation = create(network, gpu, COUNT, NULL);
    const cg_edit flood = cg_edit_of(CG_EDIT_EXTRA_DEMAND, C, CG_SET, 1e300);
    int listed_first[COUNT + 1] = {0};
    for (int i = 4; i <= COUNT; i++)
        listed_first[i] = 1;
    advance(simulation, &(cg_scenarios){COUNT, .listed_first = listed_first, .listed = &flood}, HOUR_S);
    const seen later = advance(simulation, NULL, HOUR_S);
    for (int i = 0; i < COUNT; i++) {
        cr_expect_eq(later.outcomes[i].verdict, i == 3 ? CG_VERDICT_NOT_CONVERGED : CG_VERDICT_SOLVED, "%d", i);
        cr_expect_eq(later.outcomes[i].time_s, i == 3 ? 0 : 2 * HOUR_S);
    }
    cg_simulation_reset(simulation, (const bool[COUNT]){[3] = true});
    cr_expect_eq(advance(simulation, NULL, HOUR_S).outcomes[3].verdict, CG_VERDICT_SOLVED);
    cg_simulation_destroy(simulation);
    cg_network_destroy(network);
}

Test(simulation, steps_with_changes_give_what_one_run_with_timed_changes_does)
{
    check_steps_against_one_run(NULL);
}

Test(simulation, each_scenario_has_its_own_clock_and_can_be_reset_and_read)
{
    check_clocks_and_resets(NULL);
}

Test(simulation, a_scenario_that_fails_stays_stopped_and_holds_up_no_other)
{
    check_failures(NULL);
}

Test(simulation, the_shaders_keep_their_scenarios_likewise)
{
    cg_gpu *gpu = rig_gpu();
    check_steps_against_one_run(gpu);
    check_clocks_and_resets(gpu);
    check_failures(gpu);
}

Test(simulation, a_second_advance_owes_nothing_to_the_first)
{
    cg_network *network = water_network(town);
    const cg_edit shut = cg_edit_of(CG_EDIT_STATUS, R, CG_SET, 0), stop = cg_edit_of(CG_EDIT_STATUS, U, CG_SET, 0);
    const cg_scenarios stopped = {COUNT, .shared_count = 1, .shared = &stop};
    cg_simulation *fresh = create(network, NULL, 0, NULL), *used = create(network, NULL, 0, NULL);
    advance(used, &(cg_scenarios){COUNT, .shared_count = 1, .shared = &shut}, 3 * HOUR_S);
    const seen expected = advance(fresh, &stopped, 3 * HOUR_S), found = advance(used, &stopped, 3 * HOUR_S);
    cr_expect_arr_eq(found.values, expected.values, sizeof found.values);
    cg_simulation_destroy(used);
    cg_simulation_destroy(fresh);
    cg_network_destroy(network);
}

static cg_status refuse(void *context, const cg_batch_rows *rows, cg_error *err)
{
    (void)context, (void)rows;
    return cg_fail(err, CG_ERR_CANCELLED, "enough");
}

Test(simulation, kept_scenarios_refuse_what_they_cannot_take)
{
    cg_network *network = water_network(town);
    cg_simulation *simulation = create(network, NULL, COUNT, NULL);
    cg_error err;
    cr_expect_eq(cg_simulation_edit(simulation, &(cg_scenarios){.count = 2}, &err), CG_ERR_INPUT);
    cr_expect_eq(cg_simulation_edit(simulation, &(cg_scenarios){.count = COUNT, .series_count = 1}, &err),
                 CG_ERR_INPUT);
    const cg_batch_options options = ending_after(&(int){HOUR_S});
    cr_expect_eq(cg_simulation_advance(simulation, &options, &(cg_task){0}, refuse, NULL, NULL, &err),
                 CG_ERR_CANCELLED);
    cr_expect_eq(cg_simulation_advance(simulation, &options, &(cg_task){0}, NULL, NULL, NULL, &err), CG_ERR_INPUT);
    cg_simulation_reset(simulation, NULL);
    cr_expect_eq(advance(simulation, NULL, HOUR_S).outcomes[0].time_s, HOUR_S);
    cg_simulation_destroy(simulation);
    cg_network_destroy(network);
}
