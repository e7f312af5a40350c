// Typed access to a request's params, or to an object nested in them, checked by the method's description in
// proto/methods/. A failure names the field by its whole path, such as "matrix.indptr". A field that is null counts as
// absent. Whatever is returned lasts until the method returns.
#pragma once
#include "proto/array.h"
#include "proto/spec.h"

#include <stdbool.h>

typedef struct cg_call cg_call;

typedef struct cg_params {
    cg_call *call;
    const cJSON *json;        // an object; NULL stands for an empty one
    const cg_member *members; // its description; NULL for one whose reader checks the names, such as a scenario
    char path[96];            // empty at the top
} cg_params;

const cJSON *cg_params_get(const cg_params *params, const char *name); // NULL when absent

// Fails with CG_ERR_INPUT and the message "PATH.NAME " followed by the format's text.
cg_status cg_params_fail(const cg_params *params, const char *name, cg_error *err, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

// Refuses a field that is unknown, given twice, or required and missing. This is done for the top level before a method
// runs, and for a nested object as it is entered.
cg_status cg_params_check(const cg_params *params, cg_error *err);

// For rules that depend on other values: the only names allowed, separated by spaces; and one that is needed.
cg_status cg_params_allow(const cg_params *params, const char *names, cg_error *err);
cg_status cg_params_require(const cg_params *params, const char *name, cg_error *err);

// A field that is absent gives its described default. If it has none, *out keeps its value.
cg_status cg_params_whole(const cg_params *params, const char *name, int *out, cg_error *err);
cg_status cg_params_number(const cg_params *params, const char *name, double *out, cg_error *err); // always finite
cg_status cg_params_one_of(const cg_params *params, const char *name, int *out, cg_error *err); // the choice's position
// A list of choices: sets bit i of *out for the choice at position i.
cg_status cg_params_some_of(const cg_params *params, const char *name, unsigned *out, cg_error *err);
cg_status cg_params_bool(const cg_params *params, const char *name, bool *out, cg_error *err);
cg_status cg_params_string(const cg_params *params, const char *name, const char **out, cg_error *err);
// *out is the position of the string among the space-separated choices.
cg_status cg_params_choice(const cg_params *params, const char *name, const char *choices, int *out, cg_error *err);

// A nested object; out->json is NULL when it is absent.
cg_status cg_params_object(const cg_params *params, const char *name, cg_params *out, cg_error *err);
// The same for an object that the caller found by walking a list or a map; `name`, such as "liquid[2]", extends
// the path.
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

// An array of any type, neither converted nor copied, unless it is on the card. If it is in shared memory, the client
// may change it meanwhile (shared_arrays.h); the functions above and below copy such an array first.
cg_status cg_params_array(const cg_params *params, const char *name, cg_array *out, cg_error *err);

// A file as it was sent, which is what to hash for the cache. Before parsing it, call cg_params_gunzip, which
// replaces a gzipped file by its content and leaves any other alone.
cg_status cg_params_file(const cg_params *params, const char *name, cg_file *out, cg_error *err);
cg_status cg_params_gunzip(const cg_params *params, const char *name, cg_file *file, cg_error *err);
