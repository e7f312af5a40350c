// Patterns, curves, controls and rules, put into words.
#pragma once
#include "water/model/model.h"

#include <stdio.h>

#define CG_CONVERTED "\1" // stands before each number that a change of units may have rounded

typedef enum cg_curve_use {
    CG_UNUSED_CURVE,
    CG_HEAD_BY_FLOW,
    CG_SHARE_BY_FLOW,
    CG_VOLUME_BY_LEVEL,
    CG_SHARES
} cg_curve_use;

typedef struct cg_speaker {
    const cg_model *model, *units_of;
    bool has_two_units;             // the models that are compared differ in their units of flow
    const cg_curve_use *curve_uses; // [model->curve_count]
} cg_speaker;

// Sets, in `uses`, those of the model's curves whose namesakes `user` has a use for.
void cg_note_curve_uses(const cg_model *model, const cg_model *user, cg_curve_use *uses);

// Writes the text of one item, and returns its ID; or NULL for one that is to be passed over.
typedef const char *cg_wording(FILE *out, const cg_speaker *speaker, int index);
cg_wording cg_word_pattern, cg_word_curve, cg_word_control, cg_word_rule;
