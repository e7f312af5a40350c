#include "proto/methods/common.h"

const cg_member cg_any_text = {.forms = CG_AS_TEXT};
const cg_member cg_any_whole = {.forms = CG_AS_WHOLE};
const cg_member cg_any_number = {.forms = CG_AS_NUMBER};
const cg_member cg_any_array = {.forms = CG_AS_ARRAY};
const cg_member cg_text_or_null = {.forms = CG_AS_TEXT | CG_AS_NULL};

const cg_member cg_method_params[] = {
    {"binary", CG_AS_BOOL, "Return arrays as a [binary payload](protocol.md#binary-payloads)"},
    {0},
};

const cg_member cg_solve_params[] = {
    {"backend", CG_AS_CHOICE, "`auto` never picks a software renderer; the others are obeyed or refused",
     .choices = "auto cpu gpu", CG_DEFAULT(0)},
    {"progress", CG_AS_BOOL, "Send `progress` notifications, `{id, done, total}`, at most ten a second"},
    {"stream", CG_AS_BOOL, "Send the rows in order as `chunk` notifications, `{id, first, ...}`, ahead of the reply"},
    CG_METHOD_PARAMS,
    {0},
};

const cg_member cg_timed_result[] = {
    {"timing", CG_AS_OBJECT, "Microseconds",
     .members = CG_MEMBERS({"queue parse setup upload solve download total", CG_AS_NUMBER})},
    {"warnings", CG_AS_LIST,
     .each = CG_EACH (CG_AS_OBJECT, .members = CG_MEMBERS({"code message", CG_AS_TEXT}, {"time? line?", CG_AS_WHOLE},
                                                          {"ids?", CG_AS_LIST, .each = &cg_any_text}))},
    {0},
};

const cg_member cg_solve_result[] = {
    {"status", CG_AS_CHOICE, .choices = "solved not_converged"},
    {"backend", CG_AS_CHOICE, .choices = "cpu gpu"},
    {"device", CG_AS_TEXT},
    CG_WITH(cg_timed_result),
    {0},
};

const cg_member cg_chunk_start[] = {
    {"id", CG_AS_NUMBER | CG_AS_TEXT, "The request's"},
    {"first", CG_AS_WHOLE, "The number of rows sent before"},
    {0},
};

const cg_member cg_iterations_result[] = {{"count", CG_AS_WHOLE}, {"residual microseconds", CG_AS_ARRAY}, {0}};
