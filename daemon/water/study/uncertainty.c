#include "water/study/uncertainty.h"

#include <math.h>

enum { SYSTEM, DEMAND, ROUGHNESS, LAW_COUNT };

// A normal or uniform factor could make a demand negative, or a pipe impossible.
static const double least_factors[LAW_COUNT] = {0.0, 0.0, 0.05};

// The standard normal's quantiles at (i + 1/2) / levels, each by Newton's method from its neighbour's.
static void fill_normal_scores(double *scores)
{
    double z = 0.0;
    for (int i = CG_DRAW_LEVELS / 2 - 1; i >= 0; i--) {
        for (double step = 1.0; fabs(step) > 1e-7;) {
            step = (0.5 * erfc(-z * M_SQRT1_2) - (i + 0.5) / CG_DRAW_LEVELS) * sqrt(2.0 * M_PI) * exp(0.5 * z * z);
            z -= step;
        }
        scores[i] = z;
        scores[CG_DRAW_LEVELS - 1 - i] = -z;
    }
}

// `levels` may be `scores`.
static void fill_levels(cg_distribution distribution, double spread, double least, const double *scores, double *levels)
{
    const double sigma = sqrt(log1p(spread * spread)), grain = 0x1p-30; // hides the last bits of the C library's
    for (int i = 0; i < CG_DRAW_LEVELS; i++) {
        double score = distribution == CG_UNIFORM ? sqrt(3.0) * ((2.0 * i + 1.0) / CG_DRAW_LEVELS - 1.0) : scores[i];
        double factor = distribution == CG_LOGNORMAL ? exp(sigma * (score - 0.5 * sigma)) : 1.0 + spread * score;
        levels[i] = round(fmax(factor, least) / grain) * grain;
    }
}

static cg_edit scale_by_cell(int kind, int index, int column)
{
    return (cg_edit){kind, index, CG_SCALE, column, CG_NONE, CG_NONE, 1.0, 0.0};
}

static int fill_edits(const cg_model *model, const cg_uncertainty *uncertainty, cg_edit *edits)
{
    int count = 0;
    if (uncertainty->system_spread > 0.0)
        edits[count++] = scale_by_cell(CG_EDIT_PARAMETER, CG_DEMAND_MULTIPLIER, 0);
    for (int j = 0; j < model->junction_count && uncertainty->demand_spread > 0.0; j++)
        for (int d = 0; d < model->nodes[j].demand_count; d++)
            edits[count++] = scale_by_cell(CG_EDIT_BASE_DEMAND, model->nodes[j].first_demand + d, 1 + j);
    for (int k = 0; k < model->link_count && uncertainty->roughness_spread > 0.0; k++)
        if (model->links[k].type <= CG_PIPE)
            edits[count++] = scale_by_cell(CG_EDIT_ROUGHNESS, k, 1 + model->junction_count + k);
    return count;
}

cg_status cg_variation_make(cg_study *study, const cg_uncertainty *uncertainty, cg_variation *out, cg_error *err)
{
    const cg_model *model = study->model;
    const int column_count = 1 + model->junction_count + model->link_count;
    double *levels = cg_study_alloc(study, (size_t)LAW_COUNT * CG_DRAW_LEVELS, sizeof *levels, err);
    int *laws = cg_study_alloc(study, (size_t)column_count, sizeof *laws, err);
    cg_edit *edits = cg_study_alloc(study, 1 + (size_t)(model->demand_count + model->link_count), sizeof *edits, err);
    if (!levels || !laws || !edits)
        return err->status;
    const double spreads[] = {uncertainty->system_spread, uncertainty->demand_spread, uncertainty->roughness_spread};
    fill_normal_scores(levels);
    for (int law = LAW_COUNT - 1; law >= 0; law--)
        fill_levels(uncertainty->distribution, spreads[law], least_factors[law], levels,
                    levels + (size_t)law * CG_DRAW_LEVELS);
    for (int column = 1; column < column_count; column++)
        laws[column] = column <= model->junction_count ? DEMAND : ROUGHNESS;
    *out = (cg_variation){.draws = {uncertainty->seed, uncertainty->first_sample, LAW_COUNT, levels, laws},
                          .column_count = column_count,
                          .edit_count = fill_edits(model, uncertainty, edits),
                          .edits = edits};
    return CG_OK;
}

// The engine takes an element's edits by time, so a factor waits for those of the base that are due at the start.
cg_status cg_variation_scenarios(cg_study *study, const cg_variation *variation, int count, cg_scenarios *out,
                                 cg_error *err)
{
    const cg_scenarios *base = &study->base;
    const int edit_count = base->shared_count + variation->edit_count;
    cg_edit *edits = cg_study_alloc(study, (size_t)edit_count, sizeof *edits, err);
    if (!edits)
        return err->status;
    for (int e = 0; e < base->shared_count; e++)
        edits[e] = base->shared[e];
    for (int e = base->shared_count; e < edit_count; e++) {
        edits[e] = variation->edits[e - base->shared_count];
        edits[e].time_s = study->time_s;
    }
    *out = *base;
    out->count = count;
    out->shared = edits;
    out->shared_count = edit_count;
    out->column_count = variation->column_count;
    out->draws = &variation->draws;
    return CG_OK;
}
