// What the descriptions of the searches share.
#pragma once
#include "proto/methods/study.h"

extern const cg_member cg_search_params[];
extern const cg_member cg_search_result[]; // a study's, with `search` and `answer`

// clang-format off
#define CG_SEARCH_PARAMS {"every search", .shared = cg_search_params}
// clang-format on
