// Derivatives in an advance of a simulation that keeps no scenarios (shaders/water/derivatives/).
//
// They are by the file's units. A vector of them has, for each wanted property in the order below, a value for each of
// the model's links or nodes, with 0 for one that lacks the property.
#pragma once
#include "base/error.h"
#include "water/model/tables.h"
#include "water/scenario/scenario.h"

typedef enum cg_variable {
    CG_BY_ROUGHNESS,
    CG_BY_DIAMETER,
    CG_BY_DEMAND, // the base demand of a junction's first category
    CG_BY_EMITTER,
    CG_BY_SETTING, // of a valve or a pump, for as long as nothing else sets it
    CG_BY_SPEED,   // the same, of pumps alone
    CG_VARIABLE_COUNT
} cg_variable;

typedef struct cg_derivative_options {
    unsigned variables; // a bit for each cg_variable; 0 for no derivatives
    // False: one vector, the gradient of the misfit plus that of the picked values times their weights. True: a vector
    // for each time and pick. Either follows a scenario's picked values in cg_batch_rows.
    bool is_jacobian;
    const double *weights; // [scenario][time][pick], or NULL
} cg_derivative_options;

extern const char *const cg_variable_names[CG_VARIABLE_COUNT];
extern const char *const cg_validity_names[CG_INVALID + 1];

bool cg_has_derivative(int field);
cg_name_space cg_variable_space(cg_variable variable);

// Where a variable's values begin in a vector; for CG_VARIABLE_COUNT, the vector's length.
int cg_variable_at(const cg_model *model, unsigned variables, cg_variable variable);

// Steps of cg_workload_build. The first fails with CG_ERR_INPUT, CG_ERR_LIMIT or CG_ERR_UNAVAILABLE.
struct cg_network;
struct cg_workload_request;
cg_status cg_count_derivatives(const struct cg_network *network, const struct cg_workload_request *request,
                               cg_workload *job, cg_error *err);
void cg_fill_derivatives(const struct cg_network *network, unsigned variables, cg_workload *job);
