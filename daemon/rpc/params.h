// Typed access to a request's params, or to an object nested in them. A failure names the field by its whole path,
// such as "matrix.indptr". A field that is null counts as absent. Whatever is returned lasts until the method returns.
#pragma once
#include "proto/array.h"

#include <stdbool.h>

typedef struct cg_call cg_call;

typedef struct cg_params {
    cg_call *call;
    const cJSON *json; // an object; NULL stands for an empty one
    char path[96];     // empty at the top
} cg_params;

const cJSON *cg_params_get(const cg_params *params, const char *name); // NULL when absent

// Fails with CG_ERR_INPUT and the message "PATH.NAME " followed by the format's text.
cg_status cg_params_fail(const cg_params *params, const char *name, cg_error *err, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

// Refuses any field that is given twice or is not among the space-separated names. The method table does this for
// the top level.
cg_status cg_params_allow(const cg_params *params, const char *names, cg_error *err);
cg_status cg_params_require(const cg_params *params, const char *name, cg_error *err);

// Optional fields: *out keeps its value when the field is absent. Ranges include both ends.
cg_status cg_params_bool(const cg_params *params, const char *name, bool *out, cg_error *err);
cg_status cg_params_int(const cg_params *params, const char *name, int least, int most, int *out, cg_error *err);
cg_status cg_params_double(const cg_params *params, const char *name, double least, double most, double *out,
                           cg_error *err); // always finite
cg_status cg_params_string(const cg_params *params, const char *name, const char **out, cg_error *err);
// *out is the position of the string among the space-separated choices.
cg_status cg_params_choice(const cg_params *params, const char *name, const char *choices, int *out, cg_error *err);

// A nested object; out->json is NULL when it is absent.
cg_status cg_params_object(const cg_params *params, const char *name, cg_params *out, cg_error *err);
// The same for an object that the caller found by walking a list or a map; `name` extends the path.
cg_status cg_params_enter(const cg_params *params, const char *name, const cJSON *json, cg_params *out, cg_error *err);

// Required fields. Arrays are used in place when the payload has the right type, and converted otherwise. Doubles
// are not checked for NaN or infinity.
typedef struct cg_doubles {
    const double *values;
    size_t count;
    cg_shape shape;
} cg_doubles;

typedef struct cg_ints {
    const int32_t *values;
    size_t count;
    cg_shape shape;
} cg_ints;

cg_status cg_params_doubles(const cg_params *params, const char *name, cg_doubles *out, cg_error *err);
cg_status cg_params_ints(const cg_params *params, const char *name, cg_ints *out, cg_error *err);

// An array of any type, neither converted nor copied.
cg_status cg_params_array(const cg_params *params, const char *name, cg_array *out, cg_error *err);

// A file as it was sent, which is what to hash for the cache. Before parsing it, call cg_params_gunzip, which
// replaces a gzipped file by its content and leaves any other alone.
cg_status cg_params_file(const cg_params *params, const char *name, cg_file *out, cg_error *err);
cg_status cg_params_gunzip(const cg_params *params, const char *name, cg_file *file, cg_error *err);
