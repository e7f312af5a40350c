// Adds one scenario to a strand's statistics. The driver's `d` stands for the strand of one item, and its prelude
// defines SLOT(which), RESULT(i), PICKS, TIMES, LIMIT, CENTRE(pick), COUNT_IN(bin), cg_high_bits and cg_is_nan.
#ifndef CG_WATER_DIGEST_STEPS_H
#define CG_WATER_DIGEST_STEPS_H

CG_FN int cg_digest_bin(double distance)
{
    double size = (distance < 0.0 ? -distance : distance) / CG_DIGEST_FINEST;
    // The exponent and the first four bits of the fraction number the bins from 1.0 on.
    int bin = size < 1.0 ? cg_int(size * CG_DIGEST_OCTAVE) : (cg_high_bits(size) >> 16) - 1022 * CG_DIGEST_OCTAVE;
    bin = bin < CG_DIGEST_SIDE ? bin : CG_DIGEST_SIDE - 1;
    return distance < 0.0 ? CG_DIGEST_SIDE - 1 - bin : CG_DIGEST_SIDE + bin;
}

// The scenario's value is its least over the times; it has none if it lacks one at any of them.
CG_FN void cg_digest_pick(cg_strand d, int pick, int row_at)
{
    double value = 0.0;
    bool is_missing = false;
    for (int t = 0; t < TIMES; t++) {
        double then = RESULT(row_at + CG_TALLIES + t * PICKS + pick);
        is_missing = is_missing || cg_is_nan(then);
        value = t == 0 || then < value ? then : value;
    }
    if (is_missing) {
        SLOT(CG_DIGEST_MISSING) += 1.0;
        return;
    }
    double distance = value - CENTRE(pick);
    bool is_first = SLOT(CG_DIGEST_COUNT) == 0.0;
    SLOT(CG_DIGEST_COUNT) += 1.0;
    SLOT(CG_DIGEST_BELOW) += value < LIMIT ? 1.0 : 0.0;
    SLOT(CG_DIGEST_SUM) += distance;
    SLOT(CG_DIGEST_SQUARES) += distance * distance;
    SLOT(CG_DIGEST_LEAST) = is_first || value < SLOT(CG_DIGEST_LEAST) ? value : SLOT(CG_DIGEST_LEAST);
    SLOT(CG_DIGEST_MOST) = is_first || value > SLOT(CG_DIGEST_MOST) ? value : SLOT(CG_DIGEST_MOST);
    COUNT_IN(pick * CG_DIGEST_BINS + cg_digest_bin(distance));
}

CG_FN void cg_digest_row(cg_strand d, int item, int row_at)
{
    int verdict = cg_int(RESULT(row_at + CG_TALLY_VERDICT));
    bool has_converged = verdict != CG_VERDICT_NOT_CONVERGED;
    if (item == PICKS) {
        for (int v = 0; v <= CG_VERDICT_NOT_CONVERGED; v++)
            SLOT(CG_DIGEST_VERDICTS + v) += v == verdict ? 1.0 : 0.0;
        SLOT(CG_DIGEST_TRIALS) += RESULT(row_at + CG_TALLY_TRIALS);
        SLOT(CG_DIGEST_FAILING) += has_converged && RESULT(row_at + CG_TALLY_FAILING) > 0.0 ? 1.0 : 0.0;
        SLOT(CG_DIGEST_DEPARTURES) = cg_int(SLOT(CG_DIGEST_DEPARTURES)) | cg_int(RESULT(row_at + CG_TALLY_DEPARTURES));
        SLOT(CG_DIGEST_QUIRKS) = cg_int(SLOT(CG_DIGEST_QUIRKS)) | cg_int(RESULT(row_at + CG_TALLY_QUIRKS));
    } else if (has_converged) {
        cg_digest_pick(d, item, row_at);
    }
}

#endif
