// [PATTERNS] and [CURVES]. The lines of one ID need not be adjacent.
#include "water/document/sections.h"
#include "water/model/names.h"

static const double LEAST_X_STEP = 1e-12;

// While reading, a pattern's `first` holds the line that began it.
void cg_inp_read_pattern(cg_inp *in)
{
    cg_model *model = in->model;
    const int index = cg_names_claim(model->names, CG_PATTERNS, in->fields[0], model->pattern_count);
    if (index == model->pattern_count)
        model->patterns[model->pattern_count++] = (cg_pattern){cg_inp_keep(in, in->fields[0]), in->line, 0};
    cg_pattern *pattern = &model->patterns[index];
    int count = 0;
    for (int field = 1; in->field_count > 0 && cg_inp_advance(in, CG_INP_MAX_FIELDS); field = 0) {
        for (; field < in->field_count; field++, count++) {
            double *factor = cg_inp_append(in, &in->factors, sizeof *factor, index);
            if (!factor)
                return;
            *factor = 1;
            cg_inp_number(in, field, CG_INP_SIGNED, "pattern factor", factor);
        }
        cg_inp_split(in, in->rest);
    }
    pattern->count += count;
    if (count >= CG_INP_MAX_FIELDS)
        cg_inp_notice(in, "departure",
                      "pattern '%s' has %d factors on one line: all are used, where EPANET drops those after the 39th",
                      pattern->id, count);
}

void cg_inp_read_curve(cg_inp *in)
{
    cg_model *model = in->model;
    const int index = cg_names_claim(model->names, CG_CURVES, in->fields[0], model->curve_count);
    if (index == model->curve_count)
        model->curves[model->curve_count++] = (cg_curve){cg_inp_keep(in, in->fields[0]), 0, 0};
    cg_curve *curve = &model->curves[index];
    cg_point point = {0, 0};
    if (!cg_inp_needs(in, 3, "ID x y") || !cg_inp_number(in, 1, CG_INP_SIGNED, "curve's x", &point.x) ||
        !cg_inp_number(in, 2, CG_INP_SIGNED, "curve's y", &point.y))
        return;
    if (curve->count > 0 && point.x - in->last_x[index] < LEAST_X_STEP) {
        cg_inp_fault(in, "the x values of curve '%s' must increase, but %g follows %g", curve->id, point.x,
                     in->last_x[index]);
        return;
    }
    double more = 0;
    if (in->field_count > 4 && cg_inp_parse(in->fields[3], &more))
        cg_inp_notice(in, "ignored_input", "only the first point on this line of curve '%s' is used, as in EPANET",
                      curve->id);
    cg_point *kept = cg_inp_append(in, &in->curve_points, sizeof *kept, index);
    if (kept)
        *kept = point;
    in->last_x[index] = point.x;
    curve->count++;
}

static void place_factors(cg_model *model, int pattern, int first, int count)
{
    model->patterns[pattern].first = first;
    model->factor_count += count;
}

static void place_points(cg_model *model, int curve, int first, int count)
{
    model->curves[curve].first = first;
    model->curve_point_count += count;
}

void cg_inp_finish_tables(cg_inp *in)
{
    cg_model *model = in->model;
    for (int i = 0; i < model->pattern_count; i++) {
        in->line = model->patterns[i].first;
        if (model->patterns[i].count == 0)
            cg_inp_fault(in, "pattern '%s' has no factors", model->patterns[i].id);
    }
    model->factors = cg_inp_group(in, &in->factors, sizeof *model->factors, model->pattern_count, place_factors);
    model->curve_points =
        cg_inp_group(in, &in->curve_points, sizeof *model->curve_points, model->curve_count, place_points);
}
