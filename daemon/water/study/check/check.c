#include "water/study/check/checker.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *cg_check_alloc(cg_checker *c, int count, size_t element_bytes)
{
    void *memory = c->status == CG_OK ? cg_study_alloc(c->study, (size_t)count, element_bytes, c->err) : NULL;
    if (!memory && c->status == CG_OK)
        c->status = c->err->status;
    return memory;
}

static struct cg_check_kind *kind_of(cg_checker *c, const cg_check_finding *finding)
{
    for (struct cg_check_kind *kind = c->kinds; kind < c->kinds + c->kind_count; kind++)
        if (kind->first->severity == finding->severity && strcmp(kind->first->code, finding->code) == 0)
            return kind;
    return c->kind_count < CG_CHECK_KINDS ? &c->kinds[c->kind_count] : NULL;
}

void cg_check_add(cg_checker *c, cg_check_finding finding, const char *format, ...)
{
    struct cg_check_kind *kind = kind_of(c, &finding);
    c->found->counts[finding.severity]++;
    if (!kind || kind->count == CG_CHECK_MOST_OF_A_KIND) {
        c->found->omitted_count++;
        return;
    }
    enum { MESSAGE_BYTES = 480 };
    cg_check_finding *kept = cg_check_alloc(c, 1, sizeof *kept);
    int *elements = cg_check_alloc(c, finding.element_count, sizeof *elements);
    char *message = cg_check_alloc(c, MESSAGE_BYTES, 1);
    if (!kept || !elements || !message)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, MESSAGE_BYTES, format, arguments);
    va_end(arguments);
    for (int i = 0; i < finding.element_count; i++)
        elements[i] = finding.elements[i];
    *kept = finding;
    kept->elements = elements;
    kept->message = message;
    if (kept->line == 0 && kept->element_count > 0)
        kept->line = c->lines[kept->space][elements[0]];
    c->kind_count += kind->count == 0;
    *(kind->count++ == 0 ? &kind->first : &kind->last->next) = kept;
    kind->last = kept;
}

int cg_check_order(const double *differences, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

static int compare_numbers(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double cg_check_quantile(double *values, int count, double share)
{
    if (count == 0)
        return NAN;
    qsort(values, (size_t)count, sizeof *values, compare_numbers);
    return values[(int)(share * (count - 1))];
}

cg_status cg_check_run(cg_study *study, cg_check *out, cg_error *err)
{
    static void (*const parts[])(cg_checker *) = {cg_check_source,   cg_check_values,   cg_check_neighbours,
                                                  cg_check_layout,   cg_check_controls, cg_check_rules,
                                                  cg_check_operation};
    cg_checker c = {.study = study, .model = cg_network_model(study->request.network), .found = out, .err = err};
    *out = (cg_check){0};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        CG_TRY(cg_task_poll(study->request.task, 0, 1, err));
        parts[i](&c);
        CG_TRY(c.status);
    }
    for (int k = c.kind_count; k-- > 0;) {
        const cg_check_finding **list = &out->first[c.kinds[k].first->severity];
        c.kinds[k].last->next = (cg_check_finding *)*list;
        *list = c.kinds[k].first;
    }
    return CG_OK;
}
