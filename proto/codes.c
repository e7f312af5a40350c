#include "proto/codes.h"

#include <stddef.h>

const char *const cg_verdict_words[CG_VERDICT_WORDS + 1] = {
    [CG_VERDICT_SOLVED] = "solved", [CG_VERDICT_CUT_OFF] = "cut_off", [CG_VERDICT_NOT_CONVERGED] = "not_converged"};
const char *const cg_link_status_words[CG_LINK_STATUS_WORDS + 1] = {"closed", "open", "active"};
const char *const cg_link_type_words[] = {"cv", "pipe", "pump", "prv", "psv", "pbv", "fcv", "tcv", "gpv", "pcv", NULL};
