// Checking a network, comparing plans for it, and shutting part of it down.
#include "proto/methods/study.h"

#include "water/model/model.h"

static const cg_member any_column = {
    .forms = CG_AS_ARRAY | CG_AS_LIST,
    .each = CG_EACH (CG_AS_TEXT | CG_AS_NUMBER | CG_AS_NULL, NULL),
};

static const cg_member review_result[] = {
    CG_WITH(cg_solve_result),
    {"summary", CG_AS_LIST, .each = CG_EACH (CG_AS_OBJECT, .members = CG_MEMBERS({"label text", CG_AS_TEXT}))},
    {"units?", CG_AS_OBJECT, .members = cg_units_result},
    {"unit_of?", CG_AS_OBJECT, "The unit of each column", .each = &cg_any_text},
    {"node_table? link_table?", CG_AS_OBJECT, "Columns of equal length", .each = &any_column},
    {"rank?", CG_AS_OBJECT, .members = CG_MEMBERS({"column worst", CG_AS_TEXT})},
    {0},
};

static const cg_member finding[] = {
    {"severity", CG_AS_CHOICE, .choices = "error warning note"},
    {"code message", CG_AS_TEXT},
    {"kind", CG_AS_CHOICE | CG_AS_NULL, "Of the elements", .choices = "node link pattern curve"},
    {"ids", CG_AS_LIST, .each = &cg_any_text},
    {"line", CG_AS_WHOLE | CG_AS_NULL},
    {"x y", CG_AS_NUMBER, "Of the first element"},
    {0},
};

const cg_method_spec cg_network_check_spec = {
    "Finds the [likely mistakes](checking.md) in a network.",
    CG_MEMBERS({"duration", CG_AS_WHOLE, "Seconds to simulate; by default the file's, as far as that is quick",
                CG_RANGE(0, CG_MAX_TIME_S)},
               CG_INCLUDE_PARAM, CG_NETWORK_PARAMS),
    CG_MEMBERS(CG_WITH(review_result), CG_PERHAPS_WITH(cg_network_result),
               {"findings", CG_AS_LIST, "Gravest first", .each = CG_EACH (CG_AS_OBJECT, .members = finding)},
               {"severities", CG_AS_OBJECT, .members = CG_MEMBERS({"error warning note", CG_AS_WHOLE})}),
};
