#include "linalg/files/words.h"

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

cg_words cg_words_start(const cg_text *text)
{
    return (cg_words){.lines = cg_lines_start(text->data, text->size_bytes)};
}

bool cg_words_more(cg_words *words)
{
    while (words->at != words->end) {
        size_t space = space_bytes(words->at, words->end);
        if (space == 0)
            return !starts_comment(*words->at);
        words->at += space;
    }
    return false;
}

bool cg_words_next_line(cg_words *words)
{
    cg_span line;
    while (cg_lines_next(&words->lines, &line)) {
        words->at = line.data;
        words->end = line.data + line.length;
        if (cg_words_more(words))
            return true;
    }
    return false;
}

cg_span cg_words_take(cg_words *words)
{
    if (!cg_words_more(words))
        return (cg_span){"", 0};
    const char *start = words->at;
    while (words->at != words->end && space_bytes(words->at, words->end) == 0)
        words->at++;
    return (cg_span){start, (size_t)(words->at - start)};
}

bool cg_word_is(cg_span word, const char *text)
{
    return word.length == strlen(text) && strncasecmp(word.data, text, word.length) == 0;
}

int cg_word_shown(cg_span word)
{
    size_t length = word.length < SHOWN_BYTES ? word.length : SHOWN_BYTES;
    while (length < word.length && length > 0 && ((unsigned char)word.data[length] & 0xc0) == 0x80)
        length--;
    return (int)length;
}

cg_status cg_words_refuse(const cg_words *words, const char *what, cg_span word, cg_error *err)
{
    int line = words->lines.number;
    if (word.length == 0)
        return cg_fail_line(err, line, "%s is missing", what);
    if (memchr(word.data, '\0', word.length))
        return cg_fail_line(err, line, "%s has a NUL byte in it: the file is damaged", what);
    size_t sign = word.data[0] == '-' || word.data[0] == '+';
    cg_span bare = {word.data + sign, word.length - sign};
    if (cg_word_is(bare, "nan"))
        return cg_fail_line(err, line, "%s is NaN", what);
    if (cg_word_is(bare, "inf") || cg_word_is(bare, "infinity"))
        return cg_fail_line(err, line, "%s is infinite", what);
    const char *advice = memchr(word.data, ',', word.length) ? ": write a decimal point, and no commas" : "";
    return cg_fail_line(err, line, "%s, '%.*s', is not a finite number%s", what, cg_word_shown(word), word.data,
                        advice);
}

cg_status cg_words_number(cg_words *words, const char *what, double *value, cg_error *err)
{
    const char *stop = cg_words_more(words) ? cg_number_scan(words->at, words->end, value) : NULL;
    if (!stop || (stop != words->end && space_bytes(stop, words->end) == 0))
        return cg_words_refuse(words, what, cg_words_take(words), err);
    words->at = stop;
    return CG_OK;
}

cg_status cg_words_whole(cg_words *words, const char *what, size_t least, size_t most, size_t *value, cg_error *err)
{
    double number = 0;
    CG_TRY(cg_words_number(words, what, &number, err));
    if (number < (double)least || number > (double)most)
        return cg_fail_line(err, words->lines.number, "%s, %.15g, is out of range: it must be from %zu to %zu", what,
                            number, least, most);
    *value = (size_t)number;
    if ((double)*value != number)
        return cg_fail_line(err, words->lines.number, "%s, %.15g, is not a whole number", what, number);
    return CG_OK;
}
