#include "tests/unit/inp_rewrite.h"

#include "tests/support/support.h"
#include "tests/unit/inp_rig.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BLOCKS = 32 };

typedef struct pen {
    FILE *out;
    uint64_t seed;
    const char *ending;
} pen;

static bool sometimes(pen *style, unsigned one_in)
{
    return inp_random(&style->seed, one_in) == 0;
}

// IDs keep their case. In a generated town they hold a digit or are among these.
static bool is_keyword(const char *field)
{
    return !strpbrk(field, "0123456789") && !strstr("HOMES WORKS LIFT TWIN REOPEN", field);
}

static void write_field(pen *style, const char *field)
{
    static const char *const GAPS[] = {" ", "\t", " \t ",
                                       "                                                                     "};
    const char *quote = !strchr("[;", field[0]) && sometimes(style, 6) ? "\"" : "";
    fputs(quote, style->out);
    for (const char *at = field; *at; at++)
        fputc(is_keyword(field) && sometimes(style, 2) ? tolower(*at) : *at, style->out);
    fprintf(style->out, "%s%s", quote, GAPS[inp_random(&style->seed, sometimes(style, 4) ? 4 : 3)]);
}

static void write_line(pen *style, char *line)
{
    fputs(sometimes(style, 3) ? "  " : "", style->out);
    for (char *rest = NULL, *field = strtok_r(line, " ", &rest); field; field = strtok_r(NULL, " ", &rest))
        write_field(style, field);
    if (sometimes(style, 5))
        fprintf(style->out, ";r\xE9vis\xE9 \"[END]%*s 1 2", sometimes(style, 20) ? 3000 : 0, "");
    fputs(style->ending, style->out);
    if (sometimes(style, 10))
        fprintf(style->out, " \t%s", style->ending);
}

static void write_block(pen *style, char *block)
{
    char *rest = NULL;
    const char *header = strtok_r(block, "\n", &rest);
    write_line(style, test_format("%s", header));
    for (char *line = strtok_r(NULL, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (sometimes(style, 30)) {
            fprintf(style->out, "[VENDOR_DATA]%sJ1 north%s", style->ending, style->ending);
            write_line(style, test_format("%s", header));
        }
        write_line(style, line);
    }
}

static void write_shuffled(pen *style, char *text)
{
    char *blocks[MOST_BLOCKS];
    unsigned count = 0;
    for (char *end = NULL; (end = strstr(text, "\n\n[")); text = end + 2) { // leaves out [END]
        *end = '\0';
        blocks[count] = text;
        const unsigned other = inp_random(&style->seed, count + 1);
        blocks[count++] = blocks[other];
        blocks[other] = text;
    }
    for (unsigned i = 0; i < count; i++)
        write_block(style, blocks[i]);
}

// A unit of 0 bytes stands for Windows-1252, and of 1 for UTF-8.
static void encode(FILE *out, unsigned code, unsigned unit_bytes, bool big_endian)
{
    if (unit_bytes == 1 && code == 0xFEFF)
        fputs("\xEF\xBB\xBF", out);
    else if (unit_bytes == 1 && code >= 0x80)
        fprintf(out, "%c%c", 0xC0 | code >> 6, 0x80 | (code & 0x3F));
    else if (unit_bytes <= 1)
        fputc((int)code, out);
    else
        for (unsigned i = 0; i < unit_bytes; i++)
            fputc((int)(code >> 8 * (big_endian ? unit_bytes - 1 - i : i) & 0xFF), out);
}

const char *inp_rewrite(const char *clean, uint64_t seed, size_t *size_bytes)
{
    static const char *const ENDINGS[] = {"\n", "\r\n", "\r", "\r\r\n"};
    char *text = NULL, *bytes = NULL;
    size_t length = 0;
    pen style = {open_memstream(&text, &length), seed, ENDINGS[seed / 4 % 4]};
    write_shuffled(&style, test_format("%s", clean));
    fclose(style.out);

    const unsigned unit_bytes = 1U << seed % 4 >> 1;
    const bool big_endian = sometimes(&style, 2);
    FILE *out = open_memstream(&bytes, size_bytes);
    if (unit_bytes > 0 && sometimes(&style, 2))
        encode(out, 0xFEFF, unit_bytes, big_endian);
    for (size_t i = 0; i < length; i++)
        encode(out, (unsigned char)text[i], unit_bytes, big_endian);
    for (unsigned padding = inp_random(&style.seed, 3) * 100; padding > 0; padding--)
        fputc(0, out);
    fclose(out);
    free(text);
    return test_defer(free, bytes);
}
