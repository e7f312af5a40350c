#include "methods/review/review.h"

#include "proto/study_failures.h"

#include <stdarg.h>
#include <stdio.h>

cg_status cg_review_refuse_gpu(const cg_call *call, cg_error *err)
{
    if (call->backend == CG_BACKEND_GPU)
        return cg_fail(err, CG_ERR_UNAVAILABLE, "this method makes only single runs, on the CPU; use auto or cpu");
    return CG_OK;
}

void cg_review_say(cg_writer *writer, const char *label, const char *format, ...)
{
    char text[480];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cg_summary_write_line(writer, label, text);
}

void cg_review_write_rank(cg_writer *writer, const char *column, const char *worst)
{
    cg_write_object(writer, "rank");
    cg_write_string(writer, "column", column);
    cg_write_string(writer, "worst", worst);
    cg_write_end(writer);
}

void cg_review_write_units(cg_writer *writer, const char *const *pairs)
{
    cg_write_object(writer, "unit_of");
    for (; *pairs; pairs += 2)
        cg_write_string(writer, pairs[0], pairs[1]);
    cg_write_end(writer);
}
