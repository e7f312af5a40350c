#include "methods/matrix/input.h"

cg_status cg_pattern_read(const cg_params *params, cg_pattern *out, cg_error *err)
{
    CG_TRY(cg_params_require(params, "n", err));
    CG_TRY(cg_params_whole(params, "n", &out->n, err));
    CG_TRY(cg_params_ints(params, "indptr", &out->indptr, err));
    return cg_params_ints(params, "indices", &out->indices, err);
}

cg_status cg_pattern_check_starts(const cg_params *params, const cg_pattern *pattern, cg_error *err)
{
    const int32_t *indptr = pattern->indptr.values;
    size_t n = (size_t)pattern->n, count = pattern->indices.count;
    if (pattern->indptr.count != n + 1)
        return cg_params_fail(params, "indptr", err, "has %zu elements, but n + 1 is %zu", pattern->indptr.count,
                              n + 1);
    if (indptr[0] != 0 || (size_t)indptr[n] != count)
        return cg_params_fail(params, "indptr", err,
                              "runs from %d to %d, but must run from 0 to %zu, the size of indices", indptr[0],
                              indptr[n], count);
    for (size_t row = 0; row < n; row++)
        if (indptr[row + 1] < indptr[row])
            return cg_params_fail(params, "indptr", err, "falls from %d to %d at element %zu", indptr[row],
                                  indptr[row + 1], row + 1);
    return CG_OK;
}

cg_status cg_pattern_check(const cg_params *params, const cg_pattern *pattern, cg_error *err)
{
    CG_TRY(cg_pattern_check_starts(params, pattern, err));
    const int32_t *indices = pattern->indices.values;
    for (size_t k = 0; k < pattern->indices.count; k++)
        if (indices[k] < 0 || indices[k] >= pattern->n)
            return cg_params_fail(params, "indices", err, "is out of range at element %zu: %d is not from 0 to %d", k,
                                  indices[k], pattern->n - 1);
    return CG_OK;
}
