#include "client/cli/quality_options.h"
#include "client/cli/selection.h"

const cg_option cg_quality_summary_options[] = {
    {"quality-window", CG_OPTION_DURATION, "H:MM", "judge quality over this much of the run's end (default: 24:00)",
     NULL},
    {"min-quality", CG_OPTION_NUMBER, "C", "count the demand below this (default for a chemical: 0.2 mg/L)", NULL},
    {"max-quality", CG_OPTION_NUMBER, "C", "count the demand above this (default for age: 72 hours)", NULL},
    {"sensors", CG_OPTION_TEXT, "A,B|all", "give the time at which one of these nodes first detects something", NULL},
    {"threshold", CG_OPTION_NUMBER, "C", "a sensor detects any quality above this (default: 0)", NULL},
    {"hazard", CG_OPTION_NUMBER, "C", "count the water consumed above this (default: 0.3 mg/L)", NULL},
    {0},
};

static const char *const members[] = {"window", "low", "high", "sensors", "threshold", "hazard"}; // of those, in order

bool cg_quality_summary_given(const cg_arguments *arguments)
{
    for (const cg_option *option = cg_quality_summary_options; option->name; option++)
        if (cg_option_given(arguments, option->name))
            return true;
    return false;
}

void cg_quality_summary_write(const cg_arguments *arguments, cg_writer *report)
{
    if (!cg_quality_summary_given(arguments))
        return;
    cg_write_object(report, "quality");
    for (size_t i = 0; i < sizeof members / sizeof *members; i++) {
        const cg_option *option = &cg_quality_summary_options[i];
        if (!cg_option_given(arguments, option->name))
            continue;
        if (option->kind == CG_OPTION_TEXT)
            cg_write_name_list(report, members[i], cg_option_text(arguments, option->name));
        else
            cg_write_double(report, members[i], cg_option_number(arguments, option->name, 0));
    }
    cg_write_end(report);
}
