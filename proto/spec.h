// How a method's params and replies are described. Each method has one description, in proto/methods/. The daemon
// checks requests by it, and `make reference` writes proto/schema/ and docs/params.md from it.
#pragma once
#include <stdbool.h>

// What a value may be. A value that has several forms joins them with `|`.
enum {
    CG_AS_BOOL = 1 << 0,
    CG_AS_WHOLE = 1 << 1,
    CG_AS_NUMBER = 1 << 2, // in a reply, null if it is not finite
    CG_AS_TEXT = 1 << 3,
    CG_AS_CHOICE = 1 << 4, // one of `choices`
    CG_AS_ARRAY = 1 << 5,  // nested lists of numbers, or a reference to the payload
    CG_AS_FILE = 1 << 6,   // text, or a reference to the payload
    CG_AS_LIST = 1 << 7,   // of `each`
    CG_AS_OBJECT = 1 << 8, // with `members`; under any other name, `each`
    CG_AS_NULL = 1 << 9,
};

// Parts of a description that follow from the water engine's own tables.
typedef enum cg_derived {
    CG_NOT_DERIVED,
    CG_DERIVED_SCENARIO,    // a scenario object
    CG_DERIVED_FIELD_NAME,  // the name of a result field
    CG_DERIVED_NODE_FIELDS, // an object with `id` and an array for each result field of nodes
    CG_DERIVED_LINK_FIELDS,
    CG_DERIVED_COUNT
} cg_derived;

// One member of a JSON object. A list of them ends with a NULL name.
typedef struct cg_member {
    // In a reply, several names may share a row, separated by spaces, and `?` follows one that is not always there.
    const char *name;
    unsigned forms;
    const char *meaning; // for the manual

    double least, most; // of a number, both included, or of a list's length; no bounds if both are 0
    bool excludes_least;
    const char *choices; // separated by spaces; the daemon reads a choice as its position
    const struct cg_member *members, *each;
    cg_derived derived;

    bool is_required;
    const char *or_else; // exactly one of this param and that one must be given
    bool has_default;
    double default_value; // a number, a truth, or a choice's position

    const struct cg_member *shared; // makes the row stand for these members, with `name` as their heading
} cg_member;

typedef struct cg_method_spec {
    const char *summary;
    const cg_member *params, *result;
    const cg_member *chunk; // NULL if the method streams nothing
    bool keeps_order;       // a request waits for the connection's earlier ones that have this too
} cg_method_spec;

#define CG_MEMBERS(...) ((const cg_member[]){__VA_ARGS__, {0}})
#define CG_EACH(...) (&(const cg_member){"", __VA_ARGS__})
#define CG_RANGE(low, high) .least = (low), .most = (high)
#define CG_DEFAULT(value) .has_default = true, .default_value = (value)
#define CG_REQUIRED .is_required = true

static inline bool cg_member_has_range(const cg_member *member)
{
    return member->least != 0 || member->most != 0;
}

// The row with this name, looking into shared rows too; NULL if there is none. `members` may be NULL.
const cg_member *cg_member_find(const cg_member *members, const char *name);
