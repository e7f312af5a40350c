#include "linalg/files/market.h"

#include <string.h>

// Leaves `words` after the banner's first word, or on the first line with data if there is no banner before it.
static bool find_banner(cg_words *words)
{
    cg_span line;
    while (cg_lines_next(&words->lines, &line)) {
        words->at = line.data;
        words->end = line.data + line.length;
        if (cg_words_more(words))
            return false;
        while (words->at != words->end && *words->at == '%')
            words->at++;
        if (cg_word_is(cg_words_take(words), "MatrixMarket"))
            return true;
    }
    return false;
}

bool cg_market_has_banner(const cg_text *text)
{
    cg_words words = cg_words_start(text);
    return find_banner(&words);
}

static cg_status refuse_word(const cg_market *market, cg_span word, const char *expected, cg_error *err)
{
    int line = market->words.lines.number;
    if (memchr(word.data, '\0', word.length))
        return cg_words_refuse(&market->words, "the header", word, err);
    if (word.length == 0)
        return cg_fail_line(err, line, "the header ends where it should say %s", expected);
    return cg_fail_line(err, line, "the header says '%.*s' where it should say %s", cg_word_shown(word), word.data,
                        expected);
}

static cg_status read_banner(cg_market *market, cg_error *err)
{
    cg_words *words = &market->words;
    if (!find_banner(words))
        return cg_fail_line(err, 1,
                            "this is not a Matrix Market file: it must start with a line like "
                            "'%%%%MatrixMarket matrix coordinate real symmetric'");
    cg_span word = cg_words_take(words);
    if (!cg_word_is(word, "matrix"))
        return refuse_word(market, word, "matrix", err);

    word = cg_words_take(words);
    market->array = cg_word_is(word, "array");
    if (!market->array && !cg_word_is(word, "coordinate"))
        return refuse_word(market, word, "coordinate or array", err);

    word = cg_words_take(words);
    if (cg_word_is(word, "complex"))
        return cg_fail_line(err, words->lines.number, "the values are complex, and only real systems can be solved");
    market->pattern = !market->array && cg_word_is(word, "pattern");
    if (!market->pattern && !cg_word_is(word, "real") && !cg_word_is(word, "double") && !cg_word_is(word, "integer") &&
        !cg_word_is(word, "unsigned-integer"))
        return refuse_word(market, word, market->array ? "real or integer" : "real, integer or pattern", err);

    word = cg_words_take(words);
    if (cg_word_is(word, "skew-symmetric"))
        return cg_fail_line(err, words->lines.number, "the matrix is not symmetric: the header says skew-symmetric");
    market->symmetric = cg_word_is(word, "symmetric") || cg_word_is(word, "hermitian"); // the same, when real
    if (!market->symmetric && !cg_word_is(word, "general"))
        return refuse_word(market, word, "symmetric or general", err);
    return CG_OK;
}

static cg_status expect_line_end(cg_words *words, const char *expected, cg_error *err)
{
    cg_span extra = cg_words_take(words);
    if (extra.length == 0)
        return CG_OK;
    return cg_fail_line(err, words->lines.number, "'%.*s' is one word too many: the header calls for %s on this line",
                        cg_word_shown(extra), extra.data, expected);
}

static cg_status read_size(cg_market *market, cg_error *err)
{
    cg_words *words = &market->words;
    if (!cg_words_next_line(words))
        return cg_fail_line(err, words->lines.number, "the file ends before the line that gives the size");
    market->size_line = words->lines.number;
    CG_TRY(cg_words_whole(words, "the number of rows", 1, INT32_MAX, &market->rows, err));
    CG_TRY(cg_words_whole(words, "the number of columns", 1, INT32_MAX, &market->columns, err));
    if (market->symmetric && market->rows != market->columns)
        return cg_fail_line(err, market->size_line, "the header says symmetric, but %zu x %zu is not square",
                            market->rows, market->columns);
    if (market->array) {
        market->entry_count =
            market->symmetric ? market->rows * (market->rows + 1) / 2 : market->rows * market->columns;
        return expect_line_end(words, "rows and columns", err);
    }
    CG_TRY(cg_words_whole(words, "the number of entries", 0, (size_t)1 << 53, &market->entry_count, err));
    return expect_line_end(words, "rows, columns and entries", err);
}

static cg_status refuse_early_end(const cg_market *market, size_t found, cg_error *err)
{
    return cg_fail_line(err, market->words.lines.number,
                        "the file ends after %zu of the %zu entries that line %d calls for", found, market->entry_count,
                        market->size_line);
}

cg_status cg_market_open(const cg_text *text, cg_market *market, cg_error *err)
{
    *market = (cg_market){.words = cg_words_start(text)};
    CG_TRY(read_banner(market, err));
    CG_TRY(read_size(market, err));
    if (market->entry_count <= text->size_bytes / 2)
        return CG_OK;
    size_t found = 0;
    while (cg_words_next_line(&market->words))
        found++;
    return refuse_early_end(market, found, err);
}

cg_status cg_market_next(cg_market *market, cg_market_entry *entry, cg_error *err)
{
    cg_words *words = &market->words;
    if (!cg_words_next_line(words))
        return refuse_early_end(market, market->read_count, err);
    market->read_count++;
    if (market->array) {
        // Down each column; from the diagonal, if symmetric.
        entry->at = market->next;
        if ((size_t)++market->next.row == market->rows) {
            market->next.column++;
            market->next.row = market->symmetric ? market->next.column : 0;
        }
    } else {
        size_t row = 0, column = 0;
        CG_TRY(cg_words_whole(words, "the row index", 1, market->rows, &row, err));
        CG_TRY(cg_words_whole(words, "the column index", 1, market->columns, &column, err));
        entry->at = (cg_position){(int)row - 1, (int)column - 1};
    }
    entry->value = 1;
    if (market->pattern)
        return expect_line_end(words, "a row and a column", err);
    CG_TRY(cg_words_number(words, "the value", &entry->value, err));
    return expect_line_end(words, market->array ? "one value" : "a row, a column and a value", err);
}

cg_status cg_market_close(cg_market *market, cg_error *err)
{
    if (!cg_words_next_line(&market->words))
        return CG_OK;
    return cg_fail_line(err, market->words.lines.number, "there are more than the %zu entries that line %d calls for",
                        market->entry_count, market->size_line);
}
