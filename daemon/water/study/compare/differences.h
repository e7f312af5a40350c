// What differs between two models. Elements are matched by ID, and controls and rules by what they say.
#pragma once
#include "water/study/study.h"

// A text, or else a number; neither if that is NaN.
typedef struct cg_stated {
    const char *text;
    double number;
} cg_stated;

// Its texts last only for the call that is given it.
typedef struct cg_difference {
    const char *kind;        // "node", "link", "pattern", "curve", "control", "rule" or "option"
    const char *id;          // of a control, its link's; of an option, its section's
    const char *property;    // or "added" or "removed"
    cg_stated before, after; // in the pair's units
    const char *unit;        // or NULL
} cg_difference;

typedef struct cg_difference_sink {
    void (*take)(void *context, const cg_difference *difference);
    void *context;
} cg_difference_sink;

typedef struct cg_model_pair {
    const cg_model *before, *after;
    const cg_model *units_of; // the model in whose units both are stated
} cg_model_pair;

// Of nodes, links and options.
void cg_differences_of_elements(cg_model_pair pair, cg_difference_sink sink);

// Of patterns, curves, controls and rules. The memory is the study's.
cg_status cg_differences_of_operation(cg_study *study, cg_model_pair pair, cg_difference_sink sink, cg_error *err);

// The share by which a quantity may differ between the two through rounding alone.
double cg_rounding_between(cg_model_pair pair);

bool cg_numbers_alike(double a, double b, double rounding); // NaN is like NaN
