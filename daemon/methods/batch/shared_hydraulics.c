// What a batch with `shared_hydraulics` may ask for.
#include "methods/batch/request.h"

cg_status cg_batch_check_shared(const cg_params *params, const cg_batch_request *request, cg_error *err)
{
    const cg_batch_options *options = &request->options;
    if (!options->quality)
        return cg_params_fail(params, "shared_hydraulics", err,
                              "is for water quality, which this batch does not simulate; give it a quality_type");
    const char *unfit = options->start_states                 ? "start_state"
                        : options->wants_end_states           ? "end_state"
                        : options->derivatives.variables != 0 ? "derivatives"
                        : options->observation_count > 0      ? "observed"
                        : options->quality->threshold < 0     ? "a negative threshold"
                        : options->quality->hazard < 0        ? "a negative hazard"
                                                              : NULL;
    return unfit ? cg_params_fail(params, "shared_hydraulics", err, "cannot be used with %s", unfit) : CG_OK;
}
