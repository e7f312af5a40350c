// Reads what a batch is to differentiate: report.gradient with its weights, or report.jacobian.
#include "methods/batch/request.h"
#include "methods/network/describe.h"

#include <math.h>
#include <string.h>

static const char *const spaces[] = {[CG_NODES] = "nodes", [CG_LINKS] = "links"};

static cg_status check_field(const cg_params *report, const char *name, int field, cg_error *err)
{
    if (cg_has_derivative(field))
        return CG_OK;
    return cg_params_fail(report, name, err, "takes in '%s', which has no derivative%s", cg_field_kinds[field].name,
                          strcmp(name, "jacobian") == 0 ? ": name the sensors' fields in report.fields" : "");
}

static cg_status read_field_weights(const cg_params *group, cg_name_space space, const char *name,
                                    const cg_batch_request *r, double *weights, cg_error *err)
{
    const int field = cg_field_find(space, name);
    if (field == CG_NONE || !r->selection.fields[field])
        return cg_params_fail(group, name, err, "is not among the fields that the report selects");
    CG_TRY(check_field(group, name, field, err));
    cg_doubles given;
    CG_TRY(cg_params_doubles(group, name, &given, err));
    const size_t width = (size_t)r->selection.elements[space].count;
    const size_t rows = (size_t)r->set.scenarios.count * (size_t)r->options.time_count;
    if (given.count != rows * width)
        return cg_params_fail(group, name, err, "has %zu numbers for %d scenarios, %d times and %zu %s", given.count,
                              r->set.scenarios.count, r->options.time_count, width, spaces[space]);
    for (size_t i = 0; i < given.count; i++) {
        if (!isfinite(given.values[i]))
            return cg_params_fail(group, name, err, "must be finite numbers");
        weights[i / width * (size_t)r->options.pick_count + (size_t)r->first_pick[field] + i % width] = given.values[i];
    }
    return CG_OK;
}

static cg_status read_weights(const cg_params *given, cg_batch_request *r, cg_error *err)
{
    const size_t count = (size_t)r->set.scenarios.count * (size_t)r->options.time_count * (size_t)r->options.pick_count;
    double *weights = cg_call_alloc(given->call, count, sizeof *weights, err);
    if (!weights)
        return err->status;
    r->options.derivatives.weights = memset(weights, 0, count * sizeof *weights);
    for (cg_name_space space = CG_NODES; space <= CG_LINKS; space++) {
        cg_params group;
        CG_TRY(cg_params_object(given, spaces[space], &group, err));
        for (const cJSON *field = group.json ? group.json->child : NULL; field; field = field->next)
            CG_TRY(read_field_weights(&group, space, field->string, r, weights, err));
    }
    return CG_OK;
}

cg_status cg_batch_derivatives_param(const cg_params *report, cg_batch_request *request, cg_error *err)
{
    cg_batch_options *options = &request->options;
    unsigned of_gradient = 0, of_jacobian = 0;
    cg_params weights;
    CG_TRY(cg_params_some_of(report, "gradient", &of_gradient, err));
    CG_TRY(cg_params_some_of(report, "jacobian", &of_jacobian, err));
    CG_TRY(cg_params_object(report, "weights", &weights, err));
    if (of_gradient && of_jacobian)
        return cg_params_fail(report, "jacobian", err, "cannot be given together with gradient");
    if ((of_gradient || of_jacobian) && options->quality)
        return cg_params_fail(report, of_gradient ? "gradient" : "jacobian", err, "cannot go with water quality");
    if (weights.json && !of_gradient)
        return cg_params_fail(report, "weights", err, "needs report.gradient");
    if (of_gradient && !options->observations && !weights.json)
        return cg_params_fail(report, "gradient", err, "needs report.observed, the readings of the misfit");
    if (of_jacobian && options->pick_count == 0)
        return cg_params_fail(report, "jacobian", err, "needs sensors: give report.nodes or links, and report.fields");
    options->derivatives = (cg_derivative_options){of_gradient | of_jacobian, .is_jacobian = of_jacobian != 0};
    for (int o = 0; of_gradient && o < options->observation_count; o++)
        CG_TRY(check_field(report, "observed", options->observations[o].field, err));
    for (int p = 0; of_jacobian && p < options->pick_count; p++)
        CG_TRY(check_field(report, "jacobian", options->picks[p].field, err));
    return weights.json ? read_weights(&weights, request, err) : CG_OK;
}

void cg_batch_write_sensors(cg_writer *writer, const cg_batch_request *request)
{
    const cg_batch_options *options = &request->options;
    if (!options->derivatives.is_jacobian)
        return;
    cg_write_list(writer, "sensors");
    for (const cg_pick *pick = options->picks; pick < options->picks + options->pick_count; pick++) {
        const cg_field_kind *kind = &cg_field_kinds[pick->field];
        cg_write_object(writer, NULL);
        cg_write_string(writer, "field", kind->name);
        cg_write_string(writer, "id", cg_element_id(request->model, kind->space, pick->index));
        cg_write_end(writer);
    }
    cg_write_end(writer);
}
