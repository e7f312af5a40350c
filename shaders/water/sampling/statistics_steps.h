// Adds one scenario to a strand's statistics. The driver's `d` stands for the strand of one item, and its prelude
// defines SLOT(which), RESULT(i), PICKS, TIMES, LIMIT, CENTRE(pick), COUNT_IN(bin), cg_high_bits and cg_is_nan.
#ifndef CG_WATER_STATISTICS_STEPS_H
#define CG_WATER_STATISTICS_STEPS_H

CG_FN int cg_statistics_bin(double distance)
{
    double size = (distance < 0.0 ? -distance : distance) / CG_STATISTICS_FINEST;
    // The exponent and the first four bits of the fraction number the bins from 1.0 on.
    int bin =
        size < 1.0 ? cg_int(size * CG_STATISTICS_OCTAVE) : (cg_high_bits(size) >> 16) - 1022 * CG_STATISTICS_OCTAVE;
    bin = bin < CG_STATISTICS_SIDE ? bin : CG_STATISTICS_SIDE - 1;
    return distance < 0.0 ? CG_STATISTICS_SIDE - 1 - bin : CG_STATISTICS_SIDE + bin;
}

// The scenario's value is its least over the times; it has none if it lacks one at any of them.
CG_FN void cg_statistics_pick(cg_strand d, int pick, int row_at)
{
    double value = 0.0;
    bool is_missing = false;
    for (int t = 0; t < TIMES; t++) {
        double then = RESULT(row_at + CG_TALLIES + t * PICKS + pick);
        is_missing = is_missing || cg_is_nan(then);
        value = t == 0 || then < value ? then : value;
    }
    if (is_missing) {
        SLOT(CG_STATISTICS_MISSING) += 1.0;
        return;
    }
    double distance = value - CENTRE(pick);
    bool is_first = SLOT(CG_STATISTICS_COUNT) == 0.0;
    SLOT(CG_STATISTICS_COUNT) += 1.0;
    SLOT(CG_STATISTICS_BELOW) += value < LIMIT ? 1.0 : 0.0;
    SLOT(CG_STATISTICS_SUM) += distance;
    SLOT(CG_STATISTICS_SQUARES) += distance * distance;
    SLOT(CG_STATISTICS_LEAST) = is_first || value < SLOT(CG_STATISTICS_LEAST) ? value : SLOT(CG_STATISTICS_LEAST);
    SLOT(CG_STATISTICS_MOST) = is_first || value > SLOT(CG_STATISTICS_MOST) ? value : SLOT(CG_STATISTICS_MOST);
    COUNT_IN(pick * CG_STATISTICS_BINS + cg_statistics_bin(distance));
}

CG_FN void cg_statistics_row(cg_strand d, int item, int row_at)
{
    int verdict = cg_int(RESULT(row_at + CG_TALLY_VERDICT));
    bool has_converged = verdict != CG_VERDICT_NOT_CONVERGED;
    if (item == PICKS) {
        for (int v = 0; v <= CG_VERDICT_NOT_CONVERGED; v++)
            SLOT(CG_STATISTICS_VERDICTS + v) += v == verdict ? 1.0 : 0.0;
        SLOT(CG_STATISTICS_TRIALS) += RESULT(row_at + CG_TALLY_TRIALS);
        SLOT(CG_STATISTICS_FAILING) += has_converged && RESULT(row_at + CG_TALLY_FAILING) > 0.0 ? 1.0 : 0.0;
        SLOT(CG_STATISTICS_DEPARTURES) =
            cg_int(SLOT(CG_STATISTICS_DEPARTURES)) | cg_int(RESULT(row_at + CG_TALLY_DEPARTURES));
        SLOT(CG_STATISTICS_QUIRKS) = cg_int(SLOT(CG_STATISTICS_QUIRKS)) | cg_int(RESULT(row_at + CG_TALLY_QUIRKS));
    } else if (has_converged) {
        cg_statistics_pick(d, item, row_at);
    }
}

#endif
