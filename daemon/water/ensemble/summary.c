#include "water/ensemble/summary.h"

static cg_quality_extreme find_extreme(const cg_ensemble_plan *plan, const double *results, int side)
{
    cg_quality_extreme best = {NAN, CG_NONE, CG_NONE};
    for (int row = plan->first_extreme + side * CG_EXTREME_ROWS; row < plan->first_mass; row += 2 * CG_EXTREME_ROWS) {
        const double *at = results + (size_t)row * CG_BLOCK_EVENTS;
        const cg_quality_extreme own = {at[0], (int)at[CG_BLOCK_EVENTS] - 1, (int)at[(size_t)2 * CG_BLOCK_EVENTS]};
        const bool is_beyond = side == 0 ? own.value > best.value : own.value < best.value;
        if (own.node != CG_NONE &&
            (best.node == CG_NONE || is_beyond || (own.value == best.value && own.time_s < best.time_s)))
            best = own;
    }
    return best;
}

cg_quality_summary cg_event_summary(const cg_ensemble_plan *plan, const cg_quality_criteria *criteria,
                                    const cg_event_block *block, int lane)
{
    cg_quality_summary summary = CG_NO_QUALITY_SUMMARY;
    summary.highest = find_extreme(plan, block->picks + lane, 0);
    summary.lowest = find_extreme(plan, block->picks + lane, 1);
    int last = plan->reading_count;
    for (int s = 0; s < criteria->sensor_count; s++) {
        const int reading = block->first_reading[(size_t)criteria->sensors[s] * CG_BLOCK_EVENTS + (size_t)lane];
        if (reading > 0 && (reading < last || summary.detection_node == CG_NONE)) {
            last = reading;
            summary.detection_s = plan->steps[reading].end_s; // every step is read
            summary.detection_node = criteria->sensors[s];
        }
    }
    double drawn_quanta = 0, outside_quanta = 0;
    summary.mass_consumed = 0;
    for (int reading = 1; reading <= plan->reading_count; reading++) {
        const size_t at = (size_t)reading * CG_BLOCK_EVENTS + (size_t)lane;
        outside_quanta += block->window_quanta > 0 ? block->outside_quanta[at] : 0;
        drawn_quanta += reading <= last ? block->drawn_quanta[at] : 0;
        summary.mass_consumed += reading <= last ? block->picks[(size_t)plan->first_mass * CG_BLOCK_EVENTS + at] : 0;
    }
    summary.contaminated_ft3 = drawn_quanta * block->quantum_ft3;
    const bool is_clean_outside = criteria->low > 0 || criteria->high < 0;
    if (block->window_quanta > 0)
        summary.share_outside = fmin(1, fmax(0, is_clean_outside + outside_quanta / block->window_quanta));
    return summary;
}
