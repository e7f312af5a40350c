#include "client/formats/csv.h"
#include "proto/format.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

void cg_csv_write_text(FILE *stream, const char *text)
{
    char first = text[strspn(text, " ")];
    bool is_formula = first != '\0' && strchr("=+-@\t\r", first);
    bool needs_quotes = strpbrk(text, ",;\"\t\r\n ") != NULL;
    if (needs_quotes)
        putc_unlocked('"', stream);
    if (is_formula)
        putc_unlocked('\'', stream);
    for (const char *c = text; *c; c++) {
        if (*c == '"')
            putc_unlocked('"', stream);
        putc_unlocked(*c, stream);
    }
    if (needs_quotes)
        putc_unlocked('"', stream);
}

void cg_csv_write_number(FILE *stream, double value)
{
    char text[CG_NUMBER_BYTES];
    if (isfinite(value))
        fwrite_unlocked(text, 1, cg_format_double(value, text), stream);
}
