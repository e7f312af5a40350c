// What the parts of a check share. Running out of memory is sticky: findings are then dropped, and `status` says why.
#pragma once
#include "water/study/check/check.h"

enum { CG_CHECK_KINDS = 64 };

typedef struct cg_checker {
    cg_study *study;
    const cg_model *model;
    cg_check *found;
    cg_status status;
    cg_error *err;

    int *lines[CG_CURVES + 1];        // by name space, where each element is defined
    int *position_lines, *rule_lines; // [node_count], [rule_count]

    int kind_count;
    struct cg_check_kind {
        cg_check_finding *first, *last;
        int count;
    } kinds[CG_CHECK_KINDS];
} cg_checker;

void *cg_check_alloc(cg_checker *c, int count, size_t element_bytes); // zeroed, or NULL

// The finding's elements are copied. Without a line of its own, it gets that of its first element.
void cg_check_add(cg_checker *c, cg_check_finding finding, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// clang-format off
#define CG_FINDING(grade, name, at_line, of_space, ...) \
    ((cg_check_finding){CG_SEVERITY_##grade, name, NULL, at_line, of_space, \
                        sizeof((int[]){__VA_ARGS__}) / sizeof(int), (int[]){__VA_ARGS__}, NULL})
// clang-format on
#define CG_AT_NODE(grade, name, ...) CG_FINDING(grade, name, 0, CG_NODES, __VA_ARGS__)
#define CG_AT_LINK(grade, name, ...) CG_FINDING(grade, name, 0, CG_LINKS, __VA_ARGS__)

// The value that this share of them lies below; NaN without any. Sorts them.
double cg_check_quantile(double *values, int count, double share);

// For qsort: the sign of the first of these differences that is not 0.
int cg_check_order(const double *differences, size_t count);
#define CG_ORDER_BY(...) cg_check_order((double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))

void cg_check_source(cg_checker *c); // comes first, since it finds the lines
void cg_check_values(cg_checker *c);
void cg_check_neighbours(cg_checker *c);
void cg_check_layout(cg_checker *c);
void cg_check_controls(cg_checker *c);
void cg_check_rules(cg_checker *c);
void cg_check_operation(cg_checker *c);
