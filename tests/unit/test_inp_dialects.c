// Lines that older versions of EPANET and other programs write.
#include "tests/support/support.h"
#include "tests/unit/inp_rig.h"

static const cg_model *town_with(const char *lines)
{
    return inp_read(test_format(INP_TOWN "%s\n", lines));
}

static void expect_same_pump(const char *numbers, const char *keywords, const char *curve)
{
    const char *head = "[OPTIONS]\nUNITS LPS\n[PUMPS]\nU R J";
    const cg_pump *old = town_with(test_format("%s %s", head, numbers))->pumps;
    const cg_pump *new = town_with(test_format("%s %s\n[CURVES]\n%s", head, keywords, curve))->pumps;
    cr_expect(old->law == new->law && old->power_hp == new->power_hp && old->shutoff_ft == new->shutoff_ft &&
                  old->resistance == new->resistance && old->exponent == new->exponent &&
                  old->design_flow_cfs == new->design_flow_cfs && old->max_flow_cfs == new->max_flow_cfs,
              "'%s' differs from '%s'", numbers, keywords);
}

Test(inp_dialects, a_pump_given_by_numbers_is_the_pump_of_that_curve)
{
    expect_same_pump("50", "POWER 50", "");
    expect_same_pump("30 20", "HEAD C", "C 20 30");
    expect_same_pump("40 30 20 15 35", "HEAD C", "C 0 40\nC 20 30\nC 35 15");
    expect_same_pump("40 30 20 0 35 50", "HEAD C", "C 0 40\nC 20 30\nC 35 0");
    cr_expect(inp_has_notice(town_with("[PUMPS]\nU R J 40 30 20 15 35 50"), "ignored_input", "largest flow"));
    cr_expect_eq(inp_link(town_with("[PUMPS]\nU R J 30 20 SPEED 0.8"), "U")->setting, 0.8);
}

Test(inp_dialects, the_later_demand_multiplier_counts)
{
    const char *option = "[OPTIONS]\nDEMAND MULTIPLIER 3\n", *line = "[DEMANDS]\nMultiply 2\n";
    cr_expect_eq(town_with(test_format("%s%s", option, line))->options.demand_multiplier, 2);
    cr_expect_eq(town_with(test_format("%s%s", line, option))->options.demand_multiplier, 3);
    const cg_model *named = town_with(test_format("S K Multiply 10 6 100\n[JUNCTIONS]\nMultiply 0\n%s", line));
    cr_expect_eq(named->options.demand_multiplier, 1, "a junction of that name keeps its demand");
}

Test(inp_dialects, emitter_backflow_has_several_names)
{
    cr_expect_not(town_with("[OPTIONS]\nEmitter Backflow No")->options.emitter_backflow);
    cr_expect_not(town_with("[OPTIONS]\nEMITTER BACKFLOW ALLOWED 0")->options.emitter_backflow);
    cr_expect(town_with("[OPTIONS]\nBACKFLOW ALLOWED NO\nEMITTER BACKFLOW YES")->options.emitter_backflow);
    cr_expect(inp_has_notice(town_with("[OPTIONS]\nBACKFLOW NO"), "ignored_input", "lacks a word"));
}

Test(inp_dialects, options_may_be_spelt_short)
{
    const cg_model *model = town_with("[OPTIONS]\nDEMAND MODEL PDD\nHEADLOSS cm\nPRESSURE m\n[TIMES]\nSTATISTIC MAX");
    cr_expect(model->options.pressure_driven);
    cr_expect_eq(model->options.headloss, CG_CHEZY_MANNING);
    cr_expect_float_eq(model->units.pressure_per_ft, 0.3048, 1e-12);
    cr_expect_eq(model->times.statistic, CG_MAXIMUM);
    cr_expect_float_eq(town_with("[OPTIONS]\nPRESSURE ft")->units.pressure_per_ft, 1, 1e-12);
    cr_expect_eq(inp_refused(INP_TOWN "[OPTIONS]\nPRESSURE MPA\n")->count, 1);
}

Test(inp_dialects, specific_viscosity_is_named_when_it_changes_the_gravity)
{
    cr_expect(inp_has_notice(town_with("[OPTIONS]\nSpecific Viscosity 1.3"), "ignored_input", "specific gravity"));
    cr_expect_eq(town_with("[OPTIONS]\nSpecific Viscosity 1")->notice_count, 0);
}
