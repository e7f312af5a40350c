// What the descriptions of the searches share.
#pragma once
#include "proto/methods/study.h"

extern const cg_member cg_search_params[];
extern const cg_member cg_search_result[]; // a study's, with `search` and `answer`
extern const cg_member cg_limit_params[], cg_breach_result[];

// clang-format off
#define CG_SEARCH_PARAMS {"every search", .shared = cg_search_params}
#define CG_LIMIT_PARAMS {"every search with limits", .shared = cg_limit_params}
#define CG_BREACHES_RESULT \
    {"breaches", CG_AS_LIST, "The limits that the answer breaks: the worst 1,000, first", \
     .each = CG_EACH(CG_AS_OBJECT, .members = cg_breach_result)}
// clang-format on
