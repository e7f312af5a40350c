// What a calibration may change. Each parameter is one number, in the file's units, that acts through edits.
#pragma once
#include "water/scenario/properties.h"
#include "water/study/study.h"

enum { CG_MAX_GROUPS = 256 };

// `elements` is "all", "tag:NAME", "pattern:ID", "diameter:LOW-HIGH" or IDs separated by spaces.
typedef struct cg_parameter_group {
    const char *name, *property, *elements;
    double low, high;
} cg_parameter_group;

typedef struct cg_parameter {
    const char *name;
    cg_property_form form;
    int element_count, pipe; // the second is CG_NONE for a group
    double low, high;
    double prior, spread; // what it is thought to be without readings, as a mean and a standard deviation
    double value, error;
    int edit_count;
    const cg_edit *edits; // which read the cell of the parameter's number
} cg_parameter;

// Zeroed but for `each`, which has room for all that will be added. Groups come first.
typedef struct cg_parameters {
    int count, group_count;
    cg_parameter *each;
} cg_parameters;

// Texts are borrowed, and memory is the study's. Fails with CG_ERR_INPUT, and the caller says which group it was.
cg_status cg_parameters_add_group(cg_parameters *parameters, const cg_parameter_group *group, cg_study *study,
                                  cg_error *err);

// A factor on the roughness of each pipe, on top of the groups.
cg_status cg_parameters_add_pipes(cg_parameters *parameters, double spread, cg_study *study, cg_error *err);

// The study's base and the first `count` parameters, with a column for each. Without cells or a count of scenarios.
cg_status cg_parameters_in_cells(const cg_parameters *parameters, int count, cg_study *study, cg_scenarios *out,
                                 cg_error *err);

// The study's base with every parameter at its value, as one scenario without cells.
cg_status cg_parameters_at_values(const cg_parameters *parameters, cg_study *study, cg_scenarios *out, cg_error *err);

typedef enum cg_knowledge { CG_WELL_KNOWN, CG_PARTLY_KNOWN, CG_UNKNOWN } cg_knowledge;

// By how far the readings have narrowed the spread.
static inline cg_knowledge cg_parameter_knowledge(const cg_parameter *parameter)
{
    const double share = parameter->error / parameter->spread;
    return share < 0.25 ? CG_WELL_KNOWN : share < 0.75 ? CG_PARTLY_KNOWN : CG_UNKNOWN;
}

static inline bool cg_parameter_is_at_bound(const cg_parameter *parameter)
{
    return parameter->value != parameter->prior &&
           (parameter->value <= parameter->low || parameter->value >= parameter->high);
}
