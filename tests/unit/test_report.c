// The observers, fed by hand with instants of a small network whose totals are plain sums.
#include "tests/support/support.h"
#include "water/document/inp.h"
#include "water/report/observed_run.h"

#include <math.h>

// In CFS and feet, so that reported values equal the internal ones.
static const char network[] = "[OPTIONS]\nUNITS CFS\nPRESSURE FEET\nTRIALS 4\n"
                              "[JUNCTIONS]\nA 10 1\nB 20 2\n[RESERVOIRS]\nR 0\n[TANKS]\nT 50 5 0 10 20 0\n"
                              "[PUMPS]\nU R A HEAD C\n[PIPES]\nP A T 2000 12 100\n[VALVES]\nV A B 12 PRV 30\n"
                              "[CURVES]\nC 4 70\n[ENERGY]\nDEMAND CHARGE 10\n";
enum { A, B, R, T };
enum { U, P, V };

static const double rounding = 1e-12;

typedef struct scene {
    cg_model *model;
    double head_ft[4], demand_cfs[4], required_cfs[2], volume_ft3[2], flow_cfs[3];
    int state[3];
    cg_switch switches[3];
    double kw, efficiency, price, trial_error[8];
    cg_instant instant;
} scene;

static void destroy_model(void *model)
{
    cg_model_destroy(model);
}

// The pump lifts 4 cfs: 1 to A, 2 to B and 1 into the tank.
static void set_scene(scene *s)
{
    *s = (scene){.head_ft = {70, 50, 0, 55},
                 .demand_cfs = {1, 2, -4, 1},
                 .required_cfs = {1, 2},
                 .volume_ft3 = {0, 1000},
                 .flow_cfs = {4, 1, 2},
                 .state = {CG_OPEN, CG_OPEN, CG_ACTIVE},
                 .switches = {{U, 1}, {P, CG_NO_SETTING}, {V, 30}},
                 .kw = 30,
                 .efficiency = 0.75,
                 .price = 0.5};
    cg_inp_errors errors;
    cg_error err;
    cr_assert_eq(cg_inp_read(network, strlen(network), &(cg_task){0}, &s->model, &errors, &err), CG_OK, "%s",
                 err.message);
    test_defer(destroy_model, s->model);
    s->instant = (cg_instant){.converged = true,
                              .trial_count = 2,
                              .trial_error = s->trial_error,
                              .head_ft = s->head_ft,
                              .demand_cfs = s->demand_cfs,
                              .required_cfs = s->required_cfs,
                              .volume_ft3 = s->volume_ft3,
                              .flow_cfs = s->flow_cfs,
                              .state = s->state,
                              .switch_count = 3,
                              .switches = s->switches,
                              .pump_kw = &s->kw,
                              .pump_efficiency = &s->efficiency,
                              .pump_price = &s->price};
}

static const cg_instant *at(scene *s, int time_s)
{
    s->instant.time_s = time_s;
    return &s->instant;
}

Test(report, verdict_finds_where_and_when_water_goes_missing)
{
    scene s;
    set_scene(&s);
    cg_verdict *verdict = cg_verdict_create(s.model);
    cg_verdict_observe(verdict, at(&s, 0));
    cr_expect_eq(cg_verdict_findings(verdict).mass_imbalance.value, 0);
    s.demand_cfs[B] = 2.5;
    s.head_ft[A] = 11; // lower than B's, but A asks for nothing
    s.required_cfs[A] = 0;
    cg_verdict_observe(verdict, at(&s, 3600));
    cg_findings found = cg_verdict_findings(verdict);
    cr_expect(found.mass_imbalance.value == 0.5 && found.mass_imbalance.element == B);
    cr_expect_eq(found.mass_imbalance.time_s, 3600);
    cr_expect_float_eq(found.head_error.value, 70 - 11, 1e-3); // what the pump should lift, and what it does
    cr_expect(found.head_error.element == U && found.head_error.time_s == 3600);
    cr_expect(found.lowest_pressure.value == 30 && found.lowest_pressure.element == B);
    cr_expect(found.highest_pressure.value == 60 && found.highest_pressure.element == A);

    s.flow_cfs[P] = NAN;
    cg_verdict_observe(verdict, at(&s, 7200));
    cr_expect(isinf(cg_verdict_findings(verdict).mass_imbalance.value), "a NaN must not pass for balanced");
    cg_verdict_destroy(verdict);
}

Test(report, energy_stops_at_the_duration_and_charges_the_peak_once)
{
    scene s;
    set_scene(&s);
    cg_energy *energy = cg_energy_create(s.model, 9000);
    cg_energy_observe(energy, at(&s, 0)); // an hour at 30 kW
    s.state[U] = CG_CLOSED;
    cg_energy_observe(energy, at(&s, 3600)); // an hour off
    s.state[U] = CG_OPEN;
    s.kw = 60;
    cg_energy_observe(energy, at(&s, 7200)); // half an hour at 60 kW
    s.kw = 1000;
    s.instant.is_last = true;
    cg_energy_observe(energy, at(&s, 10800));

    cg_pump_energy pump = cg_energy_of_pump(energy, 0);
    cr_expect_float_eq(pump.utilization_percent, 60, rounding);
    cr_expect_float_eq(pump.efficiency_percent, 75, rounding);
    cr_expect_float_eq(pump.mean_kw, 40, rounding);
    cr_expect_float_eq(pump.kwh_per_volume, 10 * 1e6 / (448.831 * 60), rounding);
    cr_expect_float_eq(pump.cost_per_day, 60 * 0.5 * 24 / 2.5, rounding);
    cr_expect_eq(cg_energy_total(energy).demand_charge, 600);
    cg_energy_destroy(energy);
}

Test(report, flow_balance_weighs_steps_and_counts_cut_off_demand_as_deficit)
{
    scene s;
    set_scene(&s);
    cg_balance balance = {0};
    cg_balance_observe(&balance, s.model, 4 * 3600, at(&s, 0));
    s.instant.cut_off_count = 1;
    s.demand_cfs[B] = 0;
    s.demand_cfs[R] = -2;
    cg_balance_observe(&balance, s.model, 4 * 3600, at(&s, 3 * 3600));
    cg_balance_observe(&balance, s.model, 4 * 3600, at(&s, 4 * 3600));
    cr_expect_eq(cg_balance_mean_cfs(&balance, CG_FLOW_INFLOW), 3.5);
    cr_expect_eq(cg_balance_mean_cfs(&balance, CG_FLOW_CONSUMERS), 2.5);
    cr_expect_eq(cg_balance_mean_cfs(&balance, CG_FLOW_DEFICIT), 0.5);
    cr_expect_eq(cg_balance_mean_cfs(&balance, CG_FLOW_STORAGE), 1);
    cr_expect_eq(cg_balance_ratio(&balance), 1);
}

Test(report, warnings_merge_by_code_and_keep_the_first_time)
{
    scene s;
    set_scene(&s);
    cg_warnings *warnings = cg_warnings_create(s.model, 1000000);
    cg_warnings_observe(warnings, at(&s, 0));
    cr_expect_eq(cg_warnings_count(warnings), 0);
    s.head_ft[B] = 19;
    for (int step = 1; step <= 5000; step++) {
        s.head_ft[A] = step == 4000 ? 9 : 70;
        cg_warnings_observe(warnings, at(&s, 60 * step));
    }
    cr_assert_eq(cg_warnings_count(warnings), 1);
    cg_warning warning = cg_warnings_get(warnings, 0);
    cr_expect_str_eq(warning.code, "negative_pressure");
    cr_expect_eq(warning.time_s, 60);
    cr_assert_eq(warning.listed_count, 2);
    cr_expect(warning.elements[0] == B && warning.elements[1] == A);
    test_expect_contains(warning.message, "first at 0:01, in 5000 of 5001 steps): B, A");
    cr_expect_eq(cg_warnings_epanet_code(warnings), 6);
    cg_warnings_destroy(warnings);
}

Test(report, every_trouble_has_its_code)
{
    scene s;
    set_scene(&s);
    s.head_ft[B] = NAN;
    s.instant.cut_off_count = 1;
    s.volume_ft3[1] = s.demand_cfs[T] = 0;
    s.flow_cfs[U] = 8.5; // the curve ends at twice its design flow
    s.state[V] = CG_SHORT_OF_PRESSURE;
    s.instant.departures = CG_DEPARTED_VALVE_OPENED | CG_DEPARTED_REPORT_START;
    cg_warnings *warnings = cg_warnings_create(s.model, 0);
    cg_warnings_observe(warnings, at(&s, 0));
    const char *expected[][2] = {{"disconnected", ": B"},         {"tank_empty", ": T"}, {"pump_out_of_range", ": U"},
                                 {"valve_cannot_deliver", ": V"}, {"departure", "PSV"},  {"departure", "REPORT START"}};
    cr_assert_eq(cg_warnings_count(warnings), 6);
    for (int i = 0; i < 6; i++) {
        cg_warning warning = cg_warnings_get(warnings, i);
        cr_expect_str_eq(warning.code, expected[i][0]);
        test_expect_contains(warning.message, expected[i][1]);
    }
    cr_expect_eq(cg_warnings_epanet_code(warnings), 4);
    cg_warnings_destroy(warnings);
}

Test(report, no_convergence_names_the_time_and_the_links_that_changed_most)
{
    scene s;
    set_scene(&s);
    s.instant.converged = false;
    s.instant.unbalanced = s.instant.is_last = true;
    s.switches[U].flips = 3;
    s.switches[P].flips = 1;
    s.switches[V].flips = 40;
    cg_warnings *warnings = cg_warnings_create(s.model, 86400);
    cg_warnings_observe(warnings, at(&s, 5430));
    cg_warning warning = cg_warnings_get(warnings, 0);
    cr_expect_str_eq(warning.code, "unbalanced");
    test_expect_contains(warning.message, "stopped at 1:30:30");
    test_expect_contains(warning.message, "2 links kept changing status: V, U");
    cr_expect_eq(cg_warnings_epanet_code(warnings), 1);
    cg_warnings_destroy(warnings);
}

Test(report, events_are_changes_with_their_cause)
{
    scene s;
    set_scene(&s);
    cg_events *events = cg_events_create(s.model);
    cg_event event;
    cg_events_observe(events, at(&s, 0));
    cr_assert(cg_events_next(events, &event));
    cr_expect(event.element == T && event.value == 5 && !event.previous);
    cr_expect_str_eq(event.state, "filling");
    cr_expect(!cg_events_next(events, &event));

    cg_events_observe(events, at(&s, 60));
    cr_expect(!cg_events_next(events, &event), "nothing changed");

    s.state[U] = CG_CLOSED;
    s.switches[U] = (cg_switch){U, .cause = CG_BY_RULE, .cause_index = 3};
    s.switches[V].setting = 35;
    cg_events_observe(events, at(&s, 120));
    cr_assert(cg_events_next(events, &event));
    cr_expect(event.element == U && event.cause == CG_BY_RULE && event.cause_index == 3);
    cr_expect(strcmp(event.previous, "open") == 0 && strcmp(event.state, "closed") == 0);
    cr_assert(cg_events_next(events, &event));
    cr_expect(event.element == V && event.value == 35 && strcmp(event.previous, event.state) == 0);
    cr_expect(!cg_events_next(events, &event));
    cg_events_destroy(events);
}
