#include "linalg/files/market.h"

#include <string.h>

// Leaves `words` after the banner's first word, or on the first line with data if there is no banner before it.
static bool find_banner(cg_tokens *tokens)
{
    cg_span line;
    while (cg_lines_next(&tokens->lines, &line)) {
        tokens->at = line.data;
        tokens->end = line.data + line.length;
        if (cg_tokens_more(tokens))
            return false;
        while (tokens->at != tokens->end && *tokens->at == '%')
            tokens->at++;
        if (cg_token_is(cg_tokens_take(tokens), "MatrixMarket"))
            return true;
    }
    return false;
}

bool cg_market_has_banner(const cg_text *text)
{
    cg_tokens tokens = cg_tokens_start(text);
    return find_banner(&tokens);
}

int cg_market_amgx_line(const cg_text *text)
{
    cg_tokens tokens = cg_tokens_start(text);
    for (cg_span line; cg_lines_next(&tokens.lines, &line);) {
        tokens.at = line.data;
        tokens.end = line.data + line.length;
        if (cg_tokens_more(&tokens))
            break;
        while (tokens.at != tokens.end && *tokens.at == '%')
            tokens.at++;
        bool is_marked = tokens.at - line.data >= 2;
        cg_span word = cg_tokens_take(&tokens);
        if (is_marked && (cg_token_is(word, "AMGX") || cg_token_is(word, "NVAMG") || cg_token_is(word, "NVAMGBinary")))
            return tokens.lines.number;
    }
    return 0;
}

static cg_status refuse_word(const cg_market *market, cg_span word, const char *expected, cg_error *err)
{
    int line = market->tokens.lines.number;
    if (memchr(word.data, '\0', word.length))
        return cg_tokens_refuse(&market->tokens, "the header", word, err);
    if (word.length == 0)
        return cg_fail_line(err, line, "the header ends where it should say %s", expected);
    return cg_fail_line(err, line, "the header says '%.*s' where it should say %s", cg_token_shown(word), word.data,
                        expected);
}

static cg_status read_banner(cg_market *market, cg_error *err)
{
    cg_tokens *tokens = &market->tokens;
    if (!find_banner(tokens))
        return cg_fail_line(err, 1,
                            "this is not a Matrix Market file: it must start with a line like "
                            "'%%%%MatrixMarket matrix coordinate real symmetric'");
    cg_span word = cg_tokens_take(tokens);
    if (!cg_token_is(word, "matrix"))
        return refuse_word(market, word, "matrix", err);

    word = cg_tokens_take(tokens);
    market->array = cg_token_is(word, "array");
    if (!market->array && !cg_token_is(word, "coordinate"))
        return refuse_word(market, word, "coordinate or array", err);

    word = cg_tokens_take(tokens);
    if (cg_token_is(word, "complex"))
        return cg_fail_line(err, tokens->lines.number, "the values are complex, and only real systems can be solved");
    market->pattern = !market->array && cg_token_is(word, "pattern");
    if (!market->pattern && !cg_token_is(word, "real") && !cg_token_is(word, "double") &&
        !cg_token_is(word, "integer") && !cg_token_is(word, "unsigned-integer"))
        return refuse_word(market, word, market->array ? "real or integer" : "real, integer or pattern", err);

    word = cg_tokens_take(tokens);
    market->skew = cg_token_is(word, "skew-symmetric");
    market->next.row = market->skew;
    market->symmetric =
        market->skew || cg_token_is(word, "symmetric") || cg_token_is(word, "hermitian"); // the same, when real
    if (!market->symmetric && !cg_token_is(word, "general"))
        return refuse_word(market, word, "symmetric or general", err);
    return CG_OK;
}

static cg_status expect_line_end(cg_tokens *tokens, const char *expected, cg_error *err)
{
    cg_span extra = cg_tokens_take(tokens);
    if (extra.length == 0)
        return CG_OK;
    return cg_fail_line(err, tokens->lines.number, "'%.*s' is one word too many: the header calls for %s on this line",
                        cg_token_shown(extra), extra.data, expected);
}

static cg_status read_size(cg_market *market, cg_error *err)
{
    cg_tokens *tokens = &market->tokens;
    if (!cg_tokens_next_line(tokens))
        return cg_fail_line(err, tokens->lines.number, "the file ends before the line that gives the size");
    market->size_line = tokens->lines.number;
    CG_TRY(cg_tokens_whole(tokens, "the number of rows", 1, INT32_MAX, &market->rows, err));
    CG_TRY(cg_tokens_whole(tokens, "the number of columns", 1, INT32_MAX, &market->columns, err));
    if (market->symmetric && market->rows != market->columns)
        return cg_fail_line(err, market->size_line, "the header says symmetric, but %zu x %zu is not square",
                            market->rows, market->columns);
    if (market->array) {
        market->entry_count = market->symmetric
                                  ? market->rows * (market->skew ? market->rows - 1 : market->rows + 1) / 2
                                  : market->rows * market->columns;
        return expect_line_end(tokens, "rows and columns", err);
    }
    CG_TRY(cg_tokens_whole(tokens, "the number of entries", 0, (size_t)1 << 53, &market->entry_count, err));
    return expect_line_end(tokens, "rows, columns and entries", err);
}

static cg_status refuse_early_end(const cg_market *market, size_t found, cg_error *err)
{
    return cg_fail_line(err, market->tokens.lines.number,
                        "the file ends after %zu of the %zu entries that line %d calls for", found, market->entry_count,
                        market->size_line);
}

cg_status cg_market_open(const cg_text *text, cg_market *market, cg_error *err)
{
    *market = (cg_market){.tokens = cg_tokens_start(text)};
    CG_TRY(read_banner(market, err));
    CG_TRY(read_size(market, err));
    if (market->entry_count <= text->size_bytes / 2)
        return CG_OK;
    size_t found = 0;
    while (cg_tokens_next_line(&market->tokens))
        found++;
    return refuse_early_end(market, found, err);
}

cg_status cg_market_next(cg_market *market, cg_market_entry *entry, cg_error *err)
{
    cg_tokens *tokens = &market->tokens;
    if (!cg_tokens_next_line(tokens))
        return refuse_early_end(market, market->read_count, err);
    market->read_count++;
    if (market->array) {
        // Down each column; from the diagonal if symmetric, and from below it if skew.
        entry->at = market->next;
        if ((size_t)++market->next.row == market->rows) {
            market->next.column++;
            market->next.row = market->symmetric ? market->next.column + market->skew : 0;
        }
    } else {
        size_t row = 0, column = 0;
        CG_TRY(cg_tokens_whole(tokens, "the row index", 1, market->rows, &row, err));
        CG_TRY(cg_tokens_whole(tokens, "the column index", 1, market->columns, &column, err));
        entry->at = (cg_position){(int)row - 1, (int)column - 1};
    }
    entry->value = 1;
    if (market->pattern)
        return expect_line_end(tokens, "a row and a column", err);
    CG_TRY(cg_tokens_number(tokens, "the value", &entry->value, err));
    return expect_line_end(tokens, market->array ? "one value" : "a row, a column and a value", err);
}

cg_status cg_market_close(cg_market *market, cg_error *err)
{
    if (!cg_tokens_next_line(&market->tokens))
        return CG_OK;
    return cg_fail_line(err, market->tokens.lines.number, "there are more than the %zu entries that line %d calls for",
                        market->entry_count, market->size_line);
}
