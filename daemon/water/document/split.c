// Cuts a line into fields.
#include "water/document/reader.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// A NUL ends a line's data as a semicolon does, because EPANET stops there.
enum { PLAIN, BLANK, STOP };
static const unsigned char KINDS[256] = {
    [' '] = BLANK, ['\t'] = BLANK, ['\f'] = BLANK, ['\v'] = BLANK, [';'] = STOP, ['\0'] = STOP};

static int kind(const char *at)
{
    return KINDS[(unsigned char)*at];
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && kind(at) == BLANK)
        at++;
    return at;
}

#ifdef __SSE2__
enum { WINDOW_BYTES = 64 };

// One bit to a byte: spaces and tabs, and the bytes that need a closer look (semicolons, quotes, other controls).
static void classify(const char *window, uint64_t *blank, uint64_t *special)
{
    *blank = *special = 0;
#pragma GCC unroll 4
    for (int i = 0; i < WINDOW_BYTES; i += (int)sizeof(__m128i)) {
        const __m128i bytes = _mm_loadu_si128((const __m128i *)(window + i)), space = _mm_set1_epi8(' ');
        const __m128i low = _mm_cmpeq_epi8(_mm_min_epu8(bytes, space), bytes);
        const __m128i blanks = _mm_cmpeq_epi8(bytes, space) | _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\t'));
        const __m128i marks = _mm_cmpeq_epi8(bytes, _mm_set1_epi8(';')) | _mm_cmpeq_epi8(bytes, _mm_set1_epi8('"'));
        *blank |= (uint64_t)_mm_movemask_epi8(blanks) << i;
        *special |= (uint64_t)_mm_movemask_epi8((low ^ blanks) | marks) << i;
    }
}

// Takes the leading unquoted fields, with no branch on their bytes. Returns where it left off.
static const char *take_plain_fields(cg_inp *in, const char *at, const char *end, int *count)
{
    while (in->text.data + in->text.size_bytes - at >= WINDOW_BYTES) {
        uint64_t blank = 0, special = 0;
        classify(at, &blank, &special);
        const int limit =
            __builtin_ctzll(special | UINT64_C(1) << (end - at < WINDOW_BYTES ? end - at : WINDOW_BYTES - 1));
        const uint64_t inside = ~blank & ((UINT64_C(1) << limit) - 1);
        uint64_t starts = inside & ~(inside << 1), ends = ~inside & inside << 1;
        if (at + limit < end && kind(at + limit) == PLAIN) // the last field may go on
            ends &= ~(UINT64_C(1) << limit);
        for (; ends && *count < CG_INP_MAX_FIELDS; starts &= starts - 1, ends &= ends - 1) {
            const int start = __builtin_ctzll(starts);
            in->fields[(*count)++] = (cg_span){at + start, (size_t)(__builtin_ctzll(ends) - start)};
        }
        const int taken = starts ? __builtin_ctzll(starts) : limit;
        at += taken;
        if (taken == 0 || limit < WINDOW_BYTES - 1)
            break;
    }
    return at;
}
#endif

void cg_inp_split(cg_inp *in, cg_span text)
{
    const char *end = text.data + text.length, *at = text.data;
    int count = 0;
#ifdef __SSE2__
    at = take_plain_fields(in, at, end, &count);
#endif
    at = skip_blanks(at, end);
    for (; at < end && kind(at) != STOP && count < CG_INP_MAX_FIELDS; at = skip_blanks(at, end)) {
        const char *start = at++;
        if (*start == '"') {
            while (at < end && *at != '"' && kind(at) != STOP)
                at++;
            in->fields[count++] = (cg_span){start + 1, (size_t)(at - start - 1)};
            at += at < end && *at == '"';
        } else {
            while (at < end && kind(at) == PLAIN)
                at++;
            in->fields[count++] = (cg_span){start, (size_t)(at - start)};
        }
    }
    in->field_count = count;
    in->rest = (cg_span){at, (size_t)(end - at)};
}

cg_span cg_inp_trim(cg_span text)
{
    const char *end = text.data + text.length, *start = skip_blanks(text.data, end);
    while (end > start && kind(end - 1) == BLANK)
        end--;
    return (cg_span){start, (size_t)(end - start)};
}
