#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

// Drops the last character of a text that was cut at `length`, if it is not ASCII and so may be incomplete.
static void drop_partial_character(char *text, size_t length)
{
    while (length > 0 && ((unsigned char)text[length - 1] & 0xC0) == 0x80)
        length--;
    if (length > 0 && (unsigned char)text[length - 1] >= 0xC0)
        length--;
    text[length] = '\0';
}

static void fill(cg_error *err, cg_status status, int line, const char *field, const char *format, va_list args)
{
    // Built apart from err, because the arguments may point into it.
    cg_error next = {.status = status, .line = line};
    if (vsnprintf(next.message, sizeof next.message, format, args) >= (int)sizeof next.message)
        drop_partial_character(next.message, sizeof next.message - 1);
    if (snprintf(next.field, sizeof next.field, "%s", field) >= (int)sizeof next.field)
        drop_partial_character(next.field, sizeof next.field - 1);
    *err = next;
}

cg_status cg_fail(cg_error *err, cg_status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fill(err, status, 0, "", format, args);
    va_end(args);
    return status;
}

cg_status cg_fail_line(cg_error *err, int line, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fill(err, CG_ERR_INPUT, line, "", format, args);
    va_end(args);
    return CG_ERR_INPUT;
}

cg_status cg_fail_field(cg_error *err, const char *field, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fill(err, CG_ERR_INPUT, 0, field, format, args);
    va_end(args);
    return CG_ERR_INPUT;
}
