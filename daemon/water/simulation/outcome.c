#include "water/simulation/outcome.h"

#include "water/model/scalar.h"

cg_outcome cg_outcome_of(const cg_network *network, const cg_workload *job, const double *tally)
{
    cg_outcome outcome = {.verdict = (int)tally[CG_TALLY_VERDICT],
                          .trial_count = (int)tally[CG_TALLY_TRIALS],
                          .instant_count = (int)tally[CG_TALLY_INSTANTS],
                          .time_s = (int)tally[CG_TALLY_TIME_S],
                          .departures = (int)tally[CG_TALLY_DEPARTURES] & CG_DEPARTURE_BITS,
                          .quirks = (int)tally[CG_TALLY_QUIRKS],
                          .has_stopped = tally[CG_TALLY_HAS_STOPPED] != 0.0,
                          .was_overridden = ((int)tally[CG_TALLY_DEPARTURES] & CG_OVERRODE_SCENARIO) != 0};
    outcome.min_pressure_ft = outcome.margin_ft = outcome.focus_pressure_ft = outcome.max_velocity_ft_per_s = CG_NAN;
    outcome.unmet_cfs = outcome.unmet_ft3 = outcome.energy_kwh = outcome.energy_cost = outcome.misfit = CG_NAN;
    outcome.min_pressure_node = outcome.min_pressure_time_s = outcome.max_velocity_link = CG_NONE;
    outcome.failing_count = outcome.cut_off_count = CG_NONE;
    if (job->slope_count != 0) {
        const double notes = tally[CG_TALLY_NOTES];
        const int link = (int)(fmod(notes, CG_PER_NOTED_SECOND) / CG_PER_NOTED_LINK) - 1;
        outcome.validity = (int)fmod(notes, CG_PER_NOTED_LINK);
        outcome.switch_link = link == CG_NONE ? CG_NONE : network->net.link_source[link];
        outcome.switch_time_s = (int)(notes / CG_PER_NOTED_SECOND) - 1;
    }
    outcome.quality = CG_NO_QUALITY_SUMMARY;
    if (outcome.has_stopped)
        return outcome;
    if (tally[CG_TALLY_MIN_PRESSURE_FT] < CG_HUGE) {
        *(job->wants_margin ? &outcome.margin_ft : &outcome.min_pressure_ft) = tally[CG_TALLY_MIN_PRESSURE_FT];
        outcome.min_pressure_node = network->node_source[(int)tally[CG_TALLY_MIN_PRESSURE_NODE]];
        outcome.min_pressure_time_s = (int)tally[CG_TALLY_MIN_PRESSURE_TIME_S];
    }
    if (tally[CG_TALLY_FOCUS_PRESSURE_FT] < CG_HUGE && tally[CG_TALLY_FOCUS_PRESSURE_FT] > -CG_HUGE)
        outcome.focus_pressure_ft = tally[CG_TALLY_FOCUS_PRESSURE_FT];
    if (job->wants_velocity)
        outcome.max_velocity_ft_per_s = tally[CG_TALLY_MAX_VELOCITY];
    if (tally[CG_TALLY_MAX_VELOCITY_LINK] != CG_NONE)
        outcome.max_velocity_link = network->net.link_source[(int)tally[CG_TALLY_MAX_VELOCITY_LINK]];
    outcome.failing_count = (int)tally[CG_TALLY_FAILING];
    outcome.cut_off_count = (int)tally[CG_TALLY_CUT_OFF];
    outcome.misfit = tally[CG_TALLY_MISFIT];

    double duration_s = job->duration_s, hours = duration_s > 0.0 ? 1.0 / 3600.0 : 1.0;
    const double *totals = tally + (duration_s > 0.0 ? CG_TALLY_TOTALS : CG_TALLY_RATES);
    outcome.unmet_ft3 = tally[CG_TALLY_TOTALS + CG_RATE_UNMET];
    outcome.unmet_cfs = totals[CG_RATE_UNMET] / fmax(duration_s, 1.0);
    if (job->wants_energy) {
        outcome.energy_kwh = totals[CG_RATE_POWER] * hours;
        outcome.energy_cost =
            totals[CG_RATE_COST] * hours + network->model->demand_charge_per_kw * tally[CG_TALLY_PEAK_KW];
    }
    return outcome;
}
