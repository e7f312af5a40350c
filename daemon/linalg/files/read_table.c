#include "linalg/files/read.h"
#include "linalg/files/tokens.h"

cg_status cg_read_table(const cg_text *text, double *values, size_t *rows, size_t *columns, cg_error *err)
{
    cg_tokens tokens = cg_tokens_start(text);
    size_t count = 0;
    for (*rows = *columns = 0; cg_tokens_next_line(&tokens); ++*rows) {
        size_t first = count;
        for (double unused = 0; cg_tokens_more(&tokens); count++)
            CG_TRY(cg_tokens_number(&tokens, "the value", values ? &values[count] : &unused, err));
        if (*rows > 0 && count - first != *columns)
            return cg_fail_line(err, tokens.lines.number, "this line has %zu numbers, and those above it have %zu",
                                count - first, *columns);
        *columns = count - first;
    }
    return CG_OK;
}
