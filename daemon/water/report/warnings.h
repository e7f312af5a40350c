// What went wrong during a run, merged by kind: its size does not depend on the duration.
#pragma once
#include "base/error.h"
#include "water/report/quirks.h"
#include "water/simulation/instant.h"

enum { CG_WARNING_MAX_IDS = 1000, CG_DEPARTURE_COUNT = 11 };

// The warning for one of an instant's `departures`, counted from the lowest bit.
const char *cg_departure_code(int bit);
const char *cg_departure_text(int bit);

typedef struct cg_warning {
    const char *code;
    const char *message;
    int time_s;          // when it first held
    cg_name_space space; // of the elements
    int element_count;   // at any time of the run
    int listed_count;    // at most CG_WARNING_MAX_IDS
    const int *elements; // [listed_count] in order of first appearance
} cg_warning;

typedef struct cg_warnings cg_warnings;

// The model is borrowed. NULL when out of memory.
cg_warnings *cg_warnings_create(const cg_model *model, int duration_s);
void cg_warnings_destroy(cg_warnings *warnings); // accepts NULL

// Call with every instant in turn.
void cg_warnings_observe(cg_warnings *warnings, const cg_instant *instant);

// Where the other stages of the run note the quirks that they meet, to be reported with the rest.
cg_quirk_log *cg_warnings_quirks(cg_warnings *warnings);

// Gravest first. A warning's message is valid until the next call.
int cg_warnings_count(const cg_warnings *warnings);
cg_warning cg_warnings_get(cg_warnings *warnings, int index);

// The one number that EPANET ends a run with: that of the last instant which had a warning, or 0.
int cg_warnings_epanet_code(const cg_warnings *warnings);
