// EPANET's own faults. A run keeps each of them unless it is `corrected`, because models are tuned to EPANET's
// answers, and notes in a log where one acted. A quirk is named by its bit in a batch's column `quirks`, so a bit never
// changes its meaning. Those of the hydraulics are CG_QUIRK_* in shaders/water/kinds.h.
#pragma once
#include "water/model/model.h"

enum { CG_QUIRK_FIRST_OF_QUALITY = 16, CG_QUIRK_BITS = 31, CG_QUIRK_MAX_IDS = 1000 };

// Follows a quirk's text in a warning.
#define CG_QUIRK_ADVICE "; EPANET does the same, and the option \"corrected\" gives the right answer"

typedef struct cg_quirk_kind {
    cg_name_space space; // of the elements where it acts
    const char *text;    // what happened, as a clause; NULL for a bit that is not in use
} cg_quirk_kind;

extern const cg_quirk_kind cg_quality_quirks[CG_QUIRK_BITS - CG_QUIRK_FIRST_OF_QUALITY];

const cg_quirk_kind *cg_quirk_kind_of(int bit);

typedef struct cg_quirk {
    int time_s;          // when it first acted
    int element_count;   // over the whole run
    int listed_count;    // at most CG_QUIRK_MAX_IDS
    const int *elements; // [listed_count] in order of first appearance
} cg_quirk;

typedef struct cg_quirk_log cg_quirk_log;

cg_quirk_log *cg_quirk_log_create(const cg_model *model); // NULL when out of memory
void cg_quirk_log_destroy(cg_quirk_log *log);             // accepts NULL

// `element` may be CG_NONE, and `log` NULL. Noting the same again costs little.
void cg_quirk_log_note(cg_quirk_log *log, int bit, int time_s, int element);

int cg_quirk_log_bits(const cg_quirk_log *log);
cg_quirk cg_quirk_log_get(const cg_quirk_log *log, int bit); // of a bit that is set
