#include "client/commands/command.h"
#include "tests/support/support.h"

static const cg_option options[] = {
    {"json", CG_OPTION_FLAG, NULL, "", NULL},
    {"backend", CG_OPTION_CHOICE, "cpu|gpu", "", NULL},
    {"output", CG_OPTION_REPEATED, "FILE", "", NULL},
    {"offset", CG_OPTION_NUMBER, "X", "", NULL},
    {"samples", CG_OPTION_COUNT, "N", "", NULL},
    {"duration", CG_OPTION_DURATION, "TIME", "", NULL},
    {0},
};
static const cg_option_group groups[] = {{"Options", options}, {0}};

Test(cgctl_options, options_and_operands_mix_in_any_order)
{
    char *words[] = {"--offset", "-2.5", "a", "--backend=cpu", "-", "--json", "--backend", "gpu", "--", "--b"};
    cg_arguments arguments;
    cg_error err;
    cr_assert_eq(cg_arguments_parse(&arguments, groups, sizeof words / sizeof *words, words, &err), CG_OK);
    cr_assert_eq(arguments.operand_count, 3);
    cr_expect_str_eq(arguments.operands[0], "a");
    cr_expect_str_eq(arguments.operands[1], "-");
    cr_expect_str_eq(arguments.operands[2], "--b");
    cr_expect_eq(arguments.given_count, 3);
    cr_expect_str_eq(cg_option_text(&arguments, "backend"), "gpu");
    cr_expect_eq(cg_option_number(&arguments, "offset", 0), -2.5);
    cr_expect_eq(cg_option_number(&arguments, "samples", 7), 7);
    cr_expect(cg_option_given(&arguments, "json"));
    cr_expect_null(cg_option_text(&arguments, "output"));
    cg_arguments_release(&arguments);
}

Test(cgctl_options, a_mistake_is_named)
{
    static const struct {
        char *words[2];
        const char *message;
    } mistakes[] = {
        {{"--jsn", "a"}, "unknown option --jsn"},
        {{"-j", "a"}, "unknown option -j"},
        {{"--json=1", "a"}, "--json takes no value"},
        {{"a", "--output"}, "--output needs a value"},
        {{"--output", "--json"}, "--output needs a value"},
        {{"--backend", "gp"}, "--backend takes cpu|gpu, not 'gp'"},
        {{"--offset", "nan"}, "--offset takes a number"},
        {{"--offset", "1,5"}, "--offset takes a number"},
        {{"--samples", "1.5"}, "--samples takes a whole number"},
        {{"--samples", "-1"}, "--samples takes a whole number"},
        {{"--duration", "soon"}, "--duration takes a time"},
    };
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        cg_arguments arguments;
        cg_error err;
        cr_assert_eq(cg_arguments_parse(&arguments, groups, 2, mistakes[i].words, &err), CG_ERR_INPUT, "case %zu", i);
        test_expect_contains(err.message, mistakes[i].message);
        cg_arguments_release(&arguments);
    }
}

Test(cgctl_options, durations_are_read_in_every_spelling)
{
    static const struct {
        const char *text;
        double seconds;
    } good[] = {{"0", 0},        {"90", 90},     {"1:30", 5400}, {"168:00", 604800},
                {"0:01:05", 65}, {"1.5h", 5400}, {"10min", 600}, {"2d", 172800}};
    double duration_s;
    for (size_t i = 0; i < sizeof good / sizeof *good; i++)
        cr_expect(cg_duration_parse(good[i].text, &duration_s) && duration_s == good[i].seconds, "%s", good[i].text);

    static const char *const bad[] = {"",       "-1",         "-0:30", "1:",  "1:5", "1:60",
                                      "1.5:00", "1:00:00:00", "3x",    "inf", "nan"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        cr_expect_not(cg_duration_parse(bad[i], &duration_s), "%s", bad[i]);
}

Test(cgctl_options, no_command_has_two_options_of_one_name)
{
    for (const cg_command *const *command = cg_commands; *command; command++) {
        const char *seen = " ";
        for (const cg_option_group *group = (*command)->groups; group->title; group++) {
            for (const cg_option *option = group->options; option->name; option++) {
                cr_expect_null(strstr(seen, test_format(" %s ", option->name)), "%s --%s", (*command)->name,
                               option->name);
                seen = test_format("%s%s ", seen, option->name);
            }
        }
    }
}
