// What each section of an .inp file becomes.
#include "tests/support/support.h"
#include "tests/unit/inp_rig.h"

#include <math.h>
#include <string.h>

#define NEAR(got, expected) cr_expect_float_eq(got, expected, 1e-12 * fabs((double)(expected))) // a few roundings

Test(inp, numbers_junctions_first_and_links_in_file_order)
{
    const cg_model *model =
        inp_read("[TANKS]\nT 5 2 1 4 10\n[VALVES]\nV J K 6 TCV 3\n" INP_TOWN "[PUMPS]\nU R T POWER 5\n");
    const char *nodes[] = {"J", "K", "T", "R"}, *links[] = {"V", "P", "Q", "U"};
    for (int i = 0; i < 4; i++) {
        cr_expect_str_eq(model->nodes[i].id, nodes[i]);
        cr_expect_eq(cg_model_find(model, CG_LINKS, links[i]), i);
    }
    cr_expect_eq(model->junction_count, 2);
    cr_expect_eq(cg_model_find(model, CG_NODES, "j"), CG_NONE);
    cr_expect_str_eq(cg_model_suggest(model, CG_NODES, "j"), "J");
}

Test(inp, converts_si_units_with_epanets_factors)
{
    const cg_model *model = inp_read(
        INP_TOWN
        "[VALVES]\nV J K 304.8 PRV 100\nF J K 100 FCV 101.94\n"
        "[OPTIONS]\nPRESSURE KPA\nUNITS CMH\nHEADLOSS D-W\nSPECIFIC GRAVITY 2\nVISCOSITY 1e-6\nACCURACY 1e-9\n");
    NEAR(model->nodes[0].elevation_ft, 10 / 0.3048);
    NEAR(model->demands[0].base_cfs, 5 / 101.94);
    NEAR(model->links[0].length_ft, 1000 / 0.3048);
    NEAR(model->links[0].roughness, 100 / 304.8);
    NEAR(inp_link(model, "V")->diameter_ft, 1);
    NEAR(inp_link(model, "V")->setting, 100 / (6.895 * 0.4333 * 2));
    NEAR(inp_link(model, "F")->setting, 1);
    NEAR(model->options.viscosity_ft2_per_s, 1e-6 / (0.3048 * 0.3048));
    NEAR(model->options.accuracy, 1e-5);
}

Test(inp, first_demand_line_replaces_the_junctions_own)
{
    const cg_model *model = inp_read(INP_TOWN "[DEMANDS]\nJ 7 B ; shops \nR 1\nJ 2\n[PATTERNS]\n1 1 2\nB 3\n1 4\n");
    const cg_demand *demands = model->demands;
    cr_assert(model->nodes[0].demand_count == 2 && model->nodes[1].first_demand == 2 && model->demand_count == 3);
    NEAR(demands[0].base_cfs, 7 / 448.831);
    NEAR(demands[1].base_cfs, 2 / 448.831);
    cr_expect_str_eq(demands[0].category, "shops");
    cr_expect(demands[0].pattern == 1 && demands[1].pattern == 0 && demands[2].pattern == 0);
    cr_expect_arr_eq(model->factors, ((double[]){1, 2, 4, 3}), 4 * sizeof(double));
    cr_expect(inp_has_notice(model, "ignored_input", "'R' is not a junction"));
}

Test(inp, tank_volumes_follow_the_cylinder_or_the_curve)
{
    const cg_model *model =
        inp_read(INP_TOWN "[TANKS]\nA 50 3 1 5 10\nB 50 3 1 5 10 20 * YES\nC 50 3 1 5 1 0 V\nD 50 3 1 5 0\n"
                          "[CURVES]\nV 0 0\nV 2 100\nV 6 500\n");
    const cg_tank *tanks = model->tanks + 1;
    NEAR(tanks[0].initial_volume_ft3, 3 * 25 * M_PI);
    NEAR(tanks[1].max_volume_ft3, 20 + 4 * 25 * M_PI);
    cr_expect(tanks[1].can_overflow && !tanks[0].can_overflow);
    NEAR(tanks[2].min_volume_ft3, 50);
    NEAR(tanks[2].initial_volume_ft3, 200);
    NEAR(cg_model_tank_volume_ft3(model, 3, 99), 500);
    cr_expect(tanks[3].area_ft2 == 0 && tanks[3].min_head_ft == 53 && tanks[3].max_head_ft == 53);
}

Test(inp, pump_curves_are_fitted_as_epanet_does)
{
    const cg_model *model = inp_read(
        INP_TOWN
        "[PUMPS]\nA R J HEAD ONE\nB R J POWER 9 HEAD THREE SPEED 0\nC R J HEAD OFF\n"
        "[CURVES]\nONE 2 30\nTHREE 0 50\nTHREE 1 48\nTHREE 2 34\nOFF 1 40\nOFF 2 30\nOFF 5 10\n[OPTIONS]\nUNITS CFS\n");
    const cg_pump *pumps = model->pumps;
    NEAR(pumps[0].shutoff_ft, 1.33334 * 30);
    NEAR(pumps[0].max_flow_cfs, 4);
    NEAR(pumps[1].exponent, 3); // 50 - 2 q^3
    NEAR(pumps[1].resistance, 2);
    cr_expect(inp_link(model, "B")->state == CG_OPEN && inp_link(model, "B")->setting == 0);
    cr_expect(pumps[2].law == CG_PUMP_CURVE && pumps[2].shutoff_ft == 40 && pumps[2].design_flow_cfs == 3);
}

Test(inp, departures_from_epanet_are_announced)
{
    const cg_model *model = inp_read(INP_TOWN "[PUMPS]\nU R J POWER 10\n[OPTIONS]\nUNITS LPS\n");
    NEAR(model->pumps[0].power_hp, 10 / 0.7457);
    cr_expect(inp_has_notice(model, "departure", "'U'"));
    const char *factors = "";
    for (int i = 1; i <= 100; i++)
        factors = test_format("%s %d", factors, i);
    model = inp_read(test_format(INP_TOWN "[PATTERNS]\nLONG%s ;note\n", factors));
    cr_expect(model->factor_count == 100 && model->factors[39] == 40 && model->factors[99] == 100);
    cr_expect(inp_has_notice(model, "departure", "LONG"));
    cr_expect(inp_has_notice(inp_read("\xEF\xBB\xBF[OPTIONS]\nUNITS LPS\n" INP_TOWN), "departure", "byte-order mark"));
    cr_expect_eq(inp_read("\xEF\xBB\xBF[TITLE]\nTown\n" INP_TOWN)->notice_count, 0);
}

Test(inp, status_lines_set_states_and_settings)
{
    const cg_model *model = inp_read(
        INP_TOWN
        "9 J K\n10 J K\n11 J K 1 1 1 CV\n100 J K\n[PUMPS]\nU R J POWER 1\nW R J POWER 1\n"
        "[VALVES]\nV J K 6 PRV 9\nX J K 6 TCV 9\n[STATUS]\n9 20 CLOSED\nU CLOSED\nW 0.8\nV OPEN\nX CLOSED\nX 4\n");
    const struct {
        const char *id;
        int state;
        double setting;
    } expected[] = {{"9", CG_CLOSED, CG_NO_SETTING},
                    {"10", CG_CLOSED, CG_NO_SETTING},
                    {"11", CG_OPEN, CG_NO_SETTING},
                    {"100", CG_OPEN, CG_NO_SETTING},
                    {"U", CG_CLOSED, 0},
                    {"W", CG_OPEN, 0.8},
                    {"V", CG_OPEN, CG_NO_SETTING},
                    {"X", CG_ACTIVE, 4}};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        const cg_link *link = inp_link(model, expected[i].id);
        cr_expect(link->state == expected[i].state && link->setting == expected[i].setting, "%s", link->id);
    }
}

Test(inp, controls_get_a_state_a_setting_and_a_trigger)
{
    const cg_model *model = inp_read(
        INP_TOWN
        "[PUMPS]\nU R J POWER 1\n[VALVES]\nV J K 6 FCV 9\n[CONTROLS]\n"
        "LINK U OPEN IF NODE K BELOW 43.33\nLINK Q 0 AT TIME 1:05\nLINK V 448.831 AT CLOCKTIME 25:00 DISABLED\n");
    const cg_control *controls = model->controls;
    cr_expect(controls[0].trigger == CG_BELOW && controls[0].state == CG_OPEN && controls[0].setting == 1);
    NEAR(controls[0].head_ft, 120);
    cr_expect(controls[1].state == CG_CLOSED && controls[1].setting == CG_NO_SETTING);
    cr_expect_eq(controls[1].time_s, 3899); // EPANET's rounding
    cr_expect(controls[2].state == CG_ACTIVE && controls[2].setting == 1 && controls[2].time_s == 3600 &&
              !controls[2].enabled);
}

Test(inp, rules_keep_their_clauses_in_order)
{
    const cg_model *model = inp_read(
        INP_TOWN
        "[TANKS]\nT 5 2 1 4 10\n[PUMPS]\nU R J POWER 1\n[RULES]\nRULE night\n"
        "IF SYSTEM CLOCKTIME >= 10 PM\nOR TANK T FILLTIME BELOW 2\nAND PUMP U STATUS NOT OPEN\n"
        "THEN PUMP U SETTING IS 0.5\nAND PIPE Q STATUS IS 0\nELSE PUMP U STATUS IS CLOSED\nPRIORITY 3\nDISABLED\n");
    const cg_rule *rule = model->rules;
    const cg_premise *premises = model->premises;
    cr_assert(rule->premise_count == 3 && rule->then_count == 2 && rule->else_count == 1);
    cr_expect(rule->priority == 3 && !rule->enabled);
    cr_expect(premises[0].variable == CG_SYSTEM_CLOCK && premises[0].relation == CG_AT_LEAST &&
              premises[0].value == 79200);
    cr_expect(premises[1].joined_by_or && premises[1].variable == CG_TANK_FILL_TIME && premises[1].value == 7200);
    cr_expect(premises[2].variable == CG_LINK_STATUS && premises[2].relation == CG_UNEQUAL &&
              premises[2].value == CG_OPEN);
    cr_expect(model->actions[0].state == CG_NONE && model->actions[0].setting == 0.5);
    cr_expect(model->actions[1].state == CG_CLOSED && model->actions[2].state == CG_CLOSED);
}

Test(inp, reads_every_spelling_of_a_time)
{
    const struct {
        const char *text;
        int seconds;
    } cases[] = {{"1.5", 5400},        {"1:30", 5400},      {"01:30:15", 5415},   {"1:05", 3900},   {"90 min", 5400},
                 {"45 SECONDS", 45},   {"2 Days", 172800},  {"2 hours", 7200},    {"2 hrs", 7200},  {"24h", 86400},
                 {"1:30 HOURS", 5400}, {"12 AM", 0},        {"12:30 am", 1800},   {"12 PM", 43200}, {"1:30 PM", 48600},
                 {"6PM", 64800},       {"15:00 PM", 54000}, {"6:15 p.m.", 65700}, {"noon", 43200},  {"168:00", 604800}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_expect_eq(inp_read(test_format(INP_TOWN "[TIMES]\nDuration %s\n", cases[i].text))->times.duration_s,
                     cases[i].seconds, "%s", cases[i].text);
}

Test(inp, time_steps_get_their_defaults_and_caps)
{
    const cg_times *times =
        &inp_read(INP_TOWN "[TIMES]\nHYDRAULIC TIMESTEP 2\nPATTERN TIMESTEP 0:30\nREPORT TIMESTEP 0\n"
                           "RULE TIMESTEP 5\nSTART CLOCKTIME 26\n")
             ->times;
    cr_expect(times->report_step_s == 1800 && times->hydraulic_step_s == 1800 && times->rule_step_s == 1800);
    cr_expect(times->quality_step_s == 180 && times->start_clock_s == 7200);
}

Test(inp, own_coefficients_and_prices_win_over_global_ones)
{
    const cg_model *model = inp_read(
        INP_TOWN
        "[PUMPS]\nU R J POWER 1\nW R J POWER 1\n[ENERGY]\nPUMP W PRICE 3\nGLOBAL PRICE 2\n"
        "[REACTIONS]\nBULK Q 0\nGLOBAL BULK -1\nWALL P -4\nROUGHNESS CORRELATION -60\n[SOURCES]\nR 1.5\nJ MASS 9 *\n"
        "[OPTIONS]\nQUALITY Chlorine ug/L\n");
    cr_expect(model->pumps[0].price_per_kwh == 2 && model->pumps[1].price_per_kwh == 3);
    cr_expect(model->links[0].bulk_per_day == -1 && model->links[1].bulk_per_day == 0);
    cr_expect(model->links[0].wall_per_day == -4 && model->links[1].wall_per_day == -0.5);
    cr_expect(model->nodes[2].source_type == CG_SOURCE_CONCENTRATION && model->nodes[0].source_strength == 9);
    cr_expect_str_eq(model->quality.unit, "ug/L");
}

Test(inp, order_matters_only_in_files_that_epanet_accepts)
{
#define EARLY "[REACTIONS]\nBULK Q -2\n" INP_BASE "Q J K\n[OPTIONS]\nUNITS LPS\n"
    const cg_model *model = inp_read(EARLY);
    cr_expect_eq(model->links[1].bulk_per_day, 0);
    NEAR(model->links[1].length_ft, 330 / 0.3048);
    cr_expect(inp_has_notice(model, "ignored_input", "further down") &&
              inp_has_notice(model, "ignored_input", "no length"));
    model = inp_read("[EMITTERS]\nK 1\n" EARLY);
    cr_expect_eq(model->links[1].bulk_per_day, -2);
    NEAR(model->links[1].length_ft, 100 / 0.3048);
    cr_expect_eq(model->notice_count, 0);
}

Test(inp, clashing_valves_pass_on_consecutive_lines)
{
    cr_expect_eq(inp_read(INP_TOWN "[VALVES]\nA J K 6 PRV 9\nB J K 6 PRV 8\n")->link_count, 4);
}

Test(inp, warns_of_what_it_skips_or_guesses)
{
    const cg_model *model =
        inp_read(INP_TOWN "S J\n[ZONES]\nZ 1\n[OPTIONS]\nUNITS=LPS\n[PIPES]\nCh\xE2teau J K\n[END]\n[PIPES]\nX Y Z\n");
    cr_expect(inp_has_notice(model, "ignored_input", "[ZONES]") && inp_has_notice(model, "ignored_input", "'S J'"));
    cr_expect(inp_has_notice(model, "ignored_input", "UNITS=LPS") && inp_has_notice(model, "encoding", "Château"));
    cr_expect_eq(inp_read(INP_TOWN "; 20 \xB0\n")->notice_count, 0);
}

Test(inp, keeps_the_map)
{
    const cg_model *model =
        inp_read("[VERTICES]\nQ 1 2\nP 3 4\nQ 5 6\nQ x 1\n[COORDINATES]\nK 7 8\nZ 0 0\n[TAGS]\nLINK Q iron\n" INP_TOWN);
    const cg_link *link = inp_link(model, "Q");
    cr_expect(link->vertex_count == 2 && model->vertices[link->first_vertex + 1].y == 6);
    cr_expect(isnan(inp_node(model, "J")->position.x) && inp_node(model, "K")->position.y == 8);
    cr_expect_str_eq(link->tag, "iron");
}
