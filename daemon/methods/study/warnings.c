// The warnings that every study has.
#include "methods/network/findings.h"
#include "methods/scenario/no_effect_warnings.h"
#include "methods/study/study.h"
#include "proto/clock_time.h"

#include <stdio.h>

// These give no counts, so that shards which met the same thing have the same warning.
static void warn_of_bit(cg_call *call, const char *code, const char *text, const char *advice)
{
    char message[400];
    snprintf(message, sizeof message, "in some of the study's runs, %s%s", text, advice);
    cg_call_warn(call, &(cg_call_warning){.code = code, .message = message});
}

static void warn_of_unsettled(cg_call *call, const cg_study *study)
{
    char message[200];
    snprintf(message, sizeof message, "steps that did not converge on the way to %s: %d",
             cg_clock_time(study->time_s).text, study->unsettled_count);
    cg_call_warn(call,
                 &(cg_call_warning){.code = "unbalanced", .message = message, .timed = true, .time_s = study->time_s});
}

cg_status cg_study_warn(cg_call *call, const cg_study *study, cg_error *err)
{
    if (study->unsettled_count > 0)
        warn_of_unsettled(call, study);
    cg_network_warn_run(call, study->model, study->warnings);
    cg_network_warn_checks(call, study->model, &study->checks, study->outflow_cfs, true);
    const int departures = study->departures & ~study->warned_departures;
    const int quirks = study->quirks & ~cg_quirk_log_bits(cg_warnings_quirks(study->warnings));
    for (int bit = 0; bit < CG_DEPARTURE_COUNT; bit++)
        if (departures >> bit & 1)
            warn_of_bit(call, cg_departure_code(bit), cg_departure_text(bit), "");
    for (int bit = 0; bit < CG_QUIRK_BITS; bit++)
        if (quirks >> bit & 1)
            warn_of_bit(call, "epanet_quirk", cg_quirk_kind_of(bit)->text, CG_QUIRK_ADVICE);
    cg_warn_of_overrides(call, study->model, study->request.overrides);
    return cg_warn_no_effect_in_study(call, study, err);
}
