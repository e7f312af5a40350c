#include "linalg/files/tokens.h"

#include "proto/number.h"

#include <string.h>
#include <strings.h>

enum { SHOWN_BYTES = 40 };

// The length of the space at `at`, which may be a no-break one, or 0.
static size_t space_bytes(const char *at, const char *end)
{
    if (*at == ' ' || *at == '\t' || *at == '\f')
        return 1;
    return end - at >= 2 && at[0] == '\xc2' && at[1] == '\xa0' ? 2 : 0;
}

static bool starts_comment(char c)
{
    return c == '%' || c == '#';
}

cg_tokens cg_tokens_start(const cg_text *text)
{
    return (cg_tokens){.lines = cg_lines_start(text->data, text->size_bytes)};
}

bool cg_tokens_more(cg_tokens *tokens)
{
    while (tokens->at != tokens->end) {
        size_t space = space_bytes(tokens->at, tokens->end);
        if (space == 0)
            return !starts_comment(*tokens->at);
        tokens->at += space;
    }
    return false;
}

bool cg_tokens_next_line(cg_tokens *tokens)
{
    cg_span line;
    while (cg_lines_next(&tokens->lines, &line)) {
        tokens->at = line.data;
        tokens->end = line.data + line.length;
        if (cg_tokens_more(tokens))
            return true;
    }
    return false;
}

cg_span cg_tokens_take(cg_tokens *tokens)
{
    if (!cg_tokens_more(tokens))
        return (cg_span){"", 0};
    const char *start = tokens->at;
    while (tokens->at != tokens->end && space_bytes(tokens->at, tokens->end) == 0)
        tokens->at++;
    return (cg_span){start, (size_t)(tokens->at - start)};
}

bool cg_token_is(cg_span word, const char *text)
{
    return word.length == strlen(text) && strncasecmp(word.data, text, word.length) == 0;
}

int cg_token_shown(cg_span word)
{
    size_t length = word.length < SHOWN_BYTES ? word.length : SHOWN_BYTES;
    while (length < word.length && length > 0 && ((unsigned char)word.data[length] & 0xc0) == 0x80)
        length--;
    return (int)length;
}

cg_status cg_tokens_refuse(const cg_tokens *tokens, const char *what, cg_span word, cg_error *err)
{
    int line = tokens->lines.number;
    if (word.length == 0)
        return cg_fail_line(err, line, "%s is missing", what);
    if (memchr(word.data, '\0', word.length))
        return cg_fail_line(err, line, "%s has a NUL byte in it: the file is damaged", what);
    size_t sign = word.data[0] == '-' || word.data[0] == '+';
    cg_span bare = {word.data + sign, word.length - sign};
    if (cg_token_is(bare, "nan"))
        return cg_fail_line(err, line, "%s is NaN", what);
    if (cg_token_is(bare, "inf") || cg_token_is(bare, "infinity"))
        return cg_fail_line(err, line, "%s is infinite", what);
    const char *advice = memchr(word.data, ',', word.length) ? ": write a decimal point, and no commas" : "";
    return cg_fail_line(err, line, "%s, '%.*s', is not a finite number%s", what, cg_token_shown(word), word.data,
                        advice);
}

cg_status cg_tokens_number(cg_tokens *tokens, const char *what, double *value, cg_error *err)
{
    const char *stop = cg_tokens_more(tokens) ? cg_number_scan(tokens->at, tokens->end, value) : NULL;
    if (!stop || (stop != tokens->end && space_bytes(stop, tokens->end) == 0))
        return cg_tokens_refuse(tokens, what, cg_tokens_take(tokens), err);
    tokens->at = stop;
    return CG_OK;
}

cg_status cg_tokens_whole(cg_tokens *tokens, const char *what, size_t least, size_t most, size_t *value, cg_error *err)
{
    double number = 0;
    CG_TRY(cg_tokens_number(tokens, what, &number, err));
    if (number < (double)least || number > (double)most)
        return cg_fail_line(err, tokens->lines.number, "%s, %.15g, is out of range: it must be from %zu to %zu", what,
                            number, least, most);
    *value = (size_t)number;
    if ((double)*value != number)
        return cg_fail_line(err, tokens->lines.number, "%s, %.15g, is not a whole number", what, number);
    return CG_OK;
}
