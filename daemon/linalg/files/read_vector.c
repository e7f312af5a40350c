#include "linalg/files/market.h"
#include "linalg/files/read.h"
#include "proto/number.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { POLL_VALUES = 1 << 16 };

static cg_status read_market(const cg_text *text, size_t n, double *values, cg_task *task, cg_error *err)
{
    cg_market market;
    CG_TRY(cg_market_open(text, &market, err));
    if (market.rows * market.columns != n || (market.rows != 1 && market.columns != 1))
        return cg_fail_line(err, market.size_line, "the size is %zu x %zu, but the matrix needs a vector of %zu x 1",
                            market.rows, market.columns, n);
    memset(values, 0, n * sizeof *values);
    while (market.read_count < market.entry_count) {
        cg_market_entry entry = {0};
        CG_TRY(cg_market_next(&market, &entry, err));
        double *value = &values[entry.at.row + entry.at.column];
        *value += entry.value;
        if (!isfinite(*value))
            return cg_fail_line(err, market.tokens.lines.number, "repeated entries add up to infinity");
        if (market.read_count % POLL_VALUES == 0)
            CG_TRY(cg_task_poll(task, 0, 1, err));
    }
    return cg_market_close(&market, err);
}

static bool is_separator(char c)
{
    return c == ',' || c == ';';
}

static cg_span unquote(cg_span word)
{
    if (word.length >= 2 && word.data[0] == '"' && word.data[word.length - 1] == '"')
        return (cg_span){word.data + 1, word.length - 2};
    return word;
}

// The text up to the next space or separator, which is empty for an empty cell.
static cg_span take_cell(cg_tokens *tokens)
{
    const char *line_end = tokens->end;
    cg_span word = {"", 0};
    if (cg_tokens_more(tokens)) {
        const char *stop = tokens->at;
        for (bool quoted = false;
             stop != line_end && (quoted || !is_separator(*stop)) && !isblank((unsigned char)*stop); stop++)
            quoted ^= *stop == '"';
        tokens->end = stop;
        word = cg_tokens_take(tokens);
        tokens->end = line_end;
    }
    if (cg_tokens_more(tokens) && is_separator(*tokens->at))
        tokens->at++;
    return unquote(word);
}

// A heading such as a spreadsheet's column name. Mistaking a value for one leaves the count short, so cannot pass.
static bool is_heading(cg_tokens tokens)
{
    cg_span word = take_cell(&tokens);
    bool named_value = cg_token_is(word, "nan") || cg_token_is(word, "inf") || cg_token_is(word, "infinity");
    return word.length > 0 && isalpha((unsigned char)word.data[0]) && !named_value;
}

typedef struct plain_reader {
    cg_tokens tokens;
    size_t n, count, line_count; // the last counts lines with values
    double *values;              // [n]; those past the end are only counted
    int wide_line;               // the first with more than one value
    cg_task *task;
} plain_reader;

static cg_status read_line(plain_reader *reader, cg_error *err)
{
    cg_tokens *tokens = &reader->tokens;
    size_t before = reader->count;
    bool gap = false;
    while (cg_tokens_more(tokens)) {
        cg_span word = take_cell(tokens);
        if (word.length == 0) {
            gap = true;
            continue;
        }
        double value = 0;
        if (gap)
            return cg_fail_line(err, tokens->lines.number, "a value is missing before '%.*s'", cg_token_shown(word),
                                word.data);
        if (!cg_number_parse(word.data, word.length, &value))
            return cg_tokens_refuse(tokens, "the value", word, err);
        if (reader->count < reader->n)
            reader->values[reader->count] = value;
        if (++reader->count % POLL_VALUES == 0)
            CG_TRY(cg_task_poll(reader->task, 0, 1, err));
    }
    reader->line_count += reader->count > before;
    if (reader->count > before + 1 && reader->wide_line == 0)
        reader->wide_line = tokens->lines.number;
    return CG_OK;
}

static cg_status read_plain(plain_reader *reader, cg_error *err)
{
    cg_tokens *tokens = &reader->tokens;
    int heading_line = 0;
    while (cg_tokens_next_line(tokens)) {
        if (reader->count == 0 && is_heading(*tokens)) {
            heading_line = tokens->lines.number;
            continue;
        }
        CG_TRY(read_line(reader, err));
        // This is also how decimal commas look.
        if (reader->wide_line && reader->line_count > 1)
            return cg_fail_line(err, reader->wide_line,
                                "this line has several values: give one to a line, or all on one line, and write "
                                "decimal points, not commas");
    }
    if (reader->count == reader->n)
        return CG_OK;
    if (heading_line && reader->count < reader->n)
        return cg_fail_line(err, heading_line, "this line is not a number, and only %zu of the %zu values follow it",
                            reader->count, reader->n);
    return cg_fail_line(err, tokens->lines.number ? tokens->lines.number : 1,
                        "the file has %zu values, but the matrix has %zu rows", reader->count, reader->n);
}

cg_status cg_read_vector(const cg_text *text, size_t n, double *values, cg_task *task, cg_error *err)
{
    if (cg_market_has_banner(text))
        return read_market(text, n, values, task, err);
    plain_reader reader = {.tokens = cg_tokens_start(text), .n = n, .values = values, .task = task};
    return read_plain(&reader, err);
}
