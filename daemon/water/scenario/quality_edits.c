#include "water/scenario/quality_edits.h"

// A chemical keeps the name and the unit that the file gives it.
static void set_mode(cg_quality_options *options, const cg_quality_options *of_file, cg_quality_mode mode)
{
    static const char *const names[][2] = {[CG_QUALITY_NONE] = {"Chemical", ""},
                                           [CG_QUALITY_CHEMICAL] = {"Chemical", "mg/L"},
                                           [CG_QUALITY_AGE] = {"AGE", "hrs"},
                                           [CG_QUALITY_TRACE] = {"% from", "% from"}};
    options->mode = mode;
    options->name = mode == of_file->mode ? of_file->name : names[mode][0];
    options->unit = mode == of_file->mode ? of_file->unit : names[mode][1];
}

static void edit_options(cg_quality_options *options, const cg_quality_options *of_file, const cg_edit *edit)
{
    if (edit->kind == CG_EDIT_QUALITY_TYPE)
        set_mode(options, of_file, (cg_quality_mode)edit->offset);
    else if (edit->kind == CG_EDIT_TRACE_NODE)
        options->trace_node = (int)edit->offset;
}

static void survey_edits(const cg_model *model, const cg_edit *edits, int first, int end, cg_quality_options *options,
                         bool *has_edits)
{
    for (int e = first; e < end; e++) {
        *has_edits |= CG_EDITS_QUALITY(edits[e].kind);
        edit_options(options, &model->quality, &edits[e]);
    }
}

void cg_quality_survey_add(cg_quality_survey *survey, const cg_model *model, cg_quality_mode mode)
{
    if (mode == CG_QUALITY_NONE)
        return;
    if (survey->options.mode == CG_QUALITY_NONE)
        set_mode(&survey->options, &model->quality, mode);
    survey->modes |= 1U << mode;
}

cg_quality_survey cg_quality_survey_of(const cg_model *model, const cg_scenarios *scenarios)
{
    cg_quality_survey survey = {.options = model->quality};
    if (scenarios)
        survey_edits(model, scenarios->shared, 0, scenarios->shared_count, &survey.options, &survey.has_edits);
    const cg_quality_options shared = survey.options;
    const int *first = scenarios ? scenarios->listed_first : NULL;
    for (int i = 0; first && i < scenarios->count; i++) {
        cg_quality_options own = shared;
        survey_edits(model, scenarios->listed, first[i], first[i + 1], &own, &survey.has_edits);
        if (i == 0 || survey.options.mode == CG_QUALITY_NONE)
            survey.options = own;
        cg_quality_survey_add(&survey, model, own.mode);
    }
    cg_quality_survey_add(&survey, model, survey.options.mode); // the only one, if no scenario has edits of its own
    return survey;
}

// As GLOBAL BULK and GLOBAL WALL in [REACTIONS].
static void set_global_coefficient(cg_model *model, const cg_edit *edit)
{
    const bool is_bulk = edit->kind == CG_EDIT_GLOBAL_BULK;
    *(is_bulk ? &model->quality.bulk_per_day : &model->quality.wall_per_day) = edit->offset;
    for (cg_link *link = model->links; link < model->links + model->link_count; link++) {
        if (link->type <= CG_PIPE && is_bulk && !link->has_own_bulk)
            link->bulk_per_day = edit->offset;
        if (link->type <= CG_PIPE && !is_bulk && !link->has_own_wall && !link->wall_is_correlated)
            link->wall_per_day = edit->offset;
    }
    for (cg_tank *tank = model->tanks; is_bulk && tank < model->tanks + model->tank_count; tank++)
        if (!tank->has_own_bulk)
            tank->bulk_per_day = edit->offset;
}

static void edit_pipe(cg_link *pipe, const cg_edit *edit)
{
    if (edit->kind == CG_EDIT_PIPE_BULK) {
        pipe->bulk_per_day = cg_edit_applied(edit, pipe->bulk_per_day);
        pipe->has_own_bulk = true;
        return;
    }
    pipe->wall_per_day = cg_edit_applied(edit, pipe->wall_per_day);
    pipe->has_own_wall = true;
    pipe->wall_is_correlated = false;
}

// As in [SOURCES], a strength without a type is a concentration.
static void edit_node(cg_node *node, const cg_edit *edit)
{
    if (edit->kind == CG_EDIT_INITIAL_QUALITY) {
        node->initial_quality = cg_edit_applied(edit, node->initial_quality);
        return;
    }
    if (node->source_type == CG_SOURCE_NONE) {
        node->source_type = CG_SOURCE_CONCENTRATION;
        node->source_pattern = CG_NONE;
    }
    if (edit->kind == CG_EDIT_SOURCE_TYPE)
        node->source_type = (cg_source_type)edit->offset;
    else if (edit->kind == CG_EDIT_SOURCE_PATTERN)
        node->source_pattern = (int)edit->offset;
    else
        node->source_strength = cg_edit_applied(edit, node->source_strength);
}

void cg_quality_edit_model(cg_model *model, const cg_model *original, const cg_edit *edit)
{
    if (edit->kind == CG_EDIT_QUALITY_TYPE || edit->kind == CG_EDIT_TRACE_NODE)
        edit_options(&model->quality, &original->quality, edit);
    else if (edit->kind == CG_EDIT_GLOBAL_BULK || edit->kind == CG_EDIT_GLOBAL_WALL)
        set_global_coefficient(model, edit);
    else if (edit->kind == CG_EDIT_PIPE_BULK || edit->kind == CG_EDIT_PIPE_WALL)
        edit_pipe(&model->links[edit->index], edit);
    else
        edit_node(&model->nodes[edit->index], edit);
}
