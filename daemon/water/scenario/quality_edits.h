// What scenarios' edits say of water quality, for the host. The quality stage reads the same edits for itself.
#pragma once
#include "water/scenario/scenario.h"

typedef struct cg_quality_survey {
    bool has_edits;             // some scenario changes something of water quality
    unsigned modes;             // a bit for each cg_quality_mode that a scenario has, but for none
    cg_quality_options options; // of the first scenario that has a type; otherwise the mode is CG_QUALITY_NONE
} cg_quality_survey;

// Whether the scenarios are of several types.
static inline bool cg_quality_is_mixed(const cg_quality_survey *survey)
{
    return __builtin_popcount(survey->modes) > 1;
}

cg_quality_survey cg_quality_survey_of(const cg_model *model, const cg_scenarios *scenarios); // which may be NULL

// Counts in a scenario of this type that is not among those surveyed.
void cg_quality_survey_add(cg_quality_survey *survey, const cg_model *model, cg_quality_mode mode);

// Makes an edit of water quality, with a constant operand, in a model whose nodes, tanks and links are its own.
void cg_quality_edit_model(cg_model *model, const cg_model *original, const cg_edit *edit);
