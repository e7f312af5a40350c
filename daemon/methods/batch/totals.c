#include "methods/batch/totals.h"

#include "methods/network/findings.h"

#include <stdio.h>

void cg_batch_totals_add(cg_batch_totals *totals, const cg_batch_rows *rows)
{
    for (const cg_outcome *outcome = rows->outcomes; outcome < rows->outcomes + rows->count; outcome++) {
        totals->verdict_counts[outcome->verdict]++;
        totals->trial_count += outcome->trial_count;
        for (int bit = 0; bit < CG_DEPARTURE_COUNT && outcome->departures != 0; bit++)
            totals->departure_counts[bit] += outcome->departures >> bit & 1;
        for (int bit = 0; outcome->quirks >> bit != 0; bit++)
            totals->quirk_counts[bit] += outcome->quirks >> bit & 1;
        totals->overridden_count += outcome->was_overridden;
        totals->invalid_count += outcome->validity == CG_INVALID && !outcome->has_stopped;
    }
}

static void warn_of(cg_call *call, const char *code, int count, int of, const char *text, const char *advice)
{
    if (count == 0)
        return;
    char message[400];
    snprintf(message, sizeof message, "in %d of %d scenarios, %s%s", count, of, text, advice);
    cg_call_warn(call, &(cg_call_warning){.code = code, .message = message});
}

void cg_batch_totals_warn(cg_call *call, const cg_batch_totals *totals, int scenario_count)
{
    const int *verdicts = totals->verdict_counts, of = scenario_count;
    warn_of(call, "unbalanced", verdicts[CG_VERDICT_NOT_CONVERGED], of, "the flows did not converge", "");
    warn_of(call, "disconnected", verdicts[CG_VERDICT_CUT_OFF], of, "junctions were cut off from every source", "");
    for (int bit = 0; bit < CG_DEPARTURE_COUNT; bit++)
        warn_of(call, cg_departure_code(bit), totals->departure_counts[bit], of, cg_departure_text(bit), "");
    for (int bit = 0; bit < CG_QUIRK_BITS; bit++)
        if (totals->quirk_counts[bit] > 0)
            warn_of(call, "epanet_quirk", totals->quirk_counts[bit], of, cg_quirk_kind_of(bit)->text, CG_QUIRK_ADVICE);
    warn_of(call, "invalid_derivative", totals->invalid_count, of,
            "a link was on the point of switching, a sensor was cut off or a step was not solved",
            "; see validity, switch_link and switch_time");
    warn_of(call, "no_effect", totals->overridden_count, of,
            "a control, rule or speed pattern changed a link that the scenario had set",
            "; give the link \"hold\" to keep controls and rules off it");
}
