// The limits on pressure that designs and schedules take, and how their results tell of limits that are broken.
#pragma once
#include "methods/search/search.h"
#include "water/study/search/limits.h"

// `limits` and `min_pressure`. *for_customers is the second, in the file's unit; NaN if it applies to none.
cg_status cg_limits_param(cg_call *call, const cg_model *model, cg_pressure_limits *out, double *for_customers,
                          cg_error *err);

// An optional array of this length, in which NaN is no value; *out is NULL if it is absent.
cg_status cg_column_param(const cg_params *params, const char *name, size_t count, const double **out, cg_error *err);

typedef struct cg_breach_text {
    char text[200];
} cg_breach_text;

// "junction J7 is at 12.5 m, against at least 20, in case 2 at 18:00". `case_ids` is as in cg_scenario_set.
cg_breach_text cg_breach_describe(const cg_model *model, const cg_breach *breach, const cJSON **case_ids);

// Writes "breaches" and "marked", and adds the worst two to the summary.
void cg_breaches_write(cg_call *call, const cg_model *model, const cg_breaches *breaches, const cJSON **case_ids,
                       cg_study_report *report);

typedef struct cg_money_text {
    char text[48];
} cg_money_text;

cg_money_text cg_money(double amount); // "6,081,128", or "325.14" below 100,000
