#include "proto/options.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HELP_COLUMN = 26 };

static const double max_whole = 9007199254740992.0; // 2^53: doubles hold every whole number up to here

static bool parse_number(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end != text && !*end && isfinite(*number);
}

// Reads ":MM" or ":MM:SS".
static bool parse_minutes(const char *text, double *duration_s)
{
    for (int unit_s = 60; unit_s > 0 && *text == ':'; unit_s /= 60) {
        if (text[1] < '0' || text[1] > '5' || !isdigit((unsigned char)text[2]))
            return false;
        *duration_s += unit_s * ((text[1] - '0') * 10 + (text[2] - '0'));
        text += 3;
    }
    return !*text;
}

bool cg_duration_parse(const char *text, double *duration_s)
{
    static const struct {
        const char *suffix;
        double seconds;
    } units[] = {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}};

    char *end;
    const double number = strtod(text, &end);
    if (end == text || signbit(number) || !(number * 86400 < max_whole))
        return false;
    if (*end == ':') {
        *duration_s = number * 3600;
        return number == floor(number) && parse_minutes(end, duration_s);
    }
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        if (strcmp(end, units[i].suffix) == 0) {
            *duration_s = round(number * units[i].seconds);
            return true;
        }
    }
    return false;
}

static bool is_choice(const char *choices, const char *text)
{
    while (*choices) {
        const size_t length = strcspn(choices, "|");
        if (strlen(text) == length && strncmp(choices, text, length) == 0)
            return true;
        choices += length + (choices[length] == '|');
    }
    return false;
}

// Returns NULL if the value is good, and otherwise what was expected.
static const char *read_value(cg_given_option *given)
{
    switch (given->option->kind) {
    case CG_OPTION_FLAG:
        return NULL;
    case CG_OPTION_TEXT:
    case CG_OPTION_REPEATED:
        return *given->text ? NULL : given->option->value;
    case CG_OPTION_CHOICE:
        return is_choice(given->option->value, given->text) ? NULL : given->option->value;
    case CG_OPTION_NUMBER:
        return parse_number(given->text, &given->number) ? NULL : "a number";
    case CG_OPTION_COUNT:
        return parse_number(given->text, &given->number) && given->number >= 0 && given->number <= max_whole &&
                       given->number == floor(given->number)
                   ? NULL
                   : "a whole number, 0 or more";
    case CG_OPTION_DURATION:
        return cg_duration_parse(given->text, &given->number) ? NULL : "a time such as 3600, 1:30 or 24h";
    }
    return NULL;
}

static const cg_option *find_option(const cg_option_group *groups, const char *name, size_t length)
{
    for (; groups->title; groups++)
        for (const cg_option *option = groups->options; option->name; option++)
            if (strlen(option->name) == length && strncmp(option->name, name, length) == 0)
                return option;
    return NULL;
}

static cg_given_option *find_given(const cg_arguments *arguments, const char *name)
{
    for (size_t i = 0; i < arguments->given_count; i++)
        if (strcmp(arguments->given[i].option->name, name) == 0)
            return &arguments->given[i];
    return NULL;
}

// Takes the option in `word`, and *next too (setting it to NULL) if that is its value.
static cg_status take_option(cg_arguments *arguments, const cg_option_group *groups, const char *word,
                             const char **next, cg_error *err)
{
    const size_t length = strcspn(word, "=");
    cg_given_option given = {.text = ""};
    if (word[1] == '-')
        given.option = find_option(groups, word + 2, length - 2);
    else if (strcmp(word, "-h") == 0)
        given.option = find_option(groups, "help", strlen("help"));
    if (!given.option)
        return cg_fail(err, CG_ERR_INPUT, "unknown option %.*s", (int)length, word);

    const char *name = given.option->name;
    if (given.option->kind == CG_OPTION_FLAG) {
        if (word[length])
            return cg_fail(err, CG_ERR_INPUT, "--%s takes no value", name);
    } else if (word[length]) {
        given.text = word + length + 1;
    } else if (*next && strncmp(*next, "--", 2) != 0) {
        given.text = *next;
        *next = NULL;
    } else {
        return cg_fail(err, CG_ERR_INPUT, "--%s needs a value: %s", name, given.option->value);
    }

    const char *expected = read_value(&given);
    if (expected)
        return cg_fail(err, CG_ERR_INPUT, "--%s takes %s, not '%s'", name, expected, given.text);
    cg_given_option *earlier = given.option->kind == CG_OPTION_REPEATED ? NULL : find_given(arguments, name);
    if (earlier && strcmp(earlier->text, given.text) != 0)
        arguments->replaced[arguments->replaced_count++] = *earlier;
    *(earlier ? earlier : &arguments->given[arguments->given_count++]) = given;
    return CG_OK;
}

cg_status cg_arguments_parse(cg_arguments *arguments, const cg_option_group *groups, int word_count, char *const *words,
                             cg_error *err)
{
    *arguments = (cg_arguments){.operands = calloc((size_t)word_count + 1, sizeof *arguments->operands),
                                .given = calloc((size_t)word_count + 1, sizeof *arguments->given),
                                .replaced = calloc((size_t)word_count + 1, sizeof *arguments->replaced)};
    if (!arguments->operands || !arguments->given || !arguments->replaced)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the command line");

    bool options_ended = false;
    for (int i = 0; i < word_count; i++) {
        const char *word = words[i];
        if (options_ended || word[0] != '-' || !word[1]) {
            arguments->operands[arguments->operand_count++] = word;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else {
            const char *next = i + 1 < word_count ? words[i + 1] : NULL;
            CG_TRY(take_option(arguments, groups, word, &next, err));
            i += !next;
        }
    }
    return CG_OK;
}

void cg_arguments_release(cg_arguments *arguments)
{
    free(arguments->operands);
    free(arguments->given);
    free(arguments->replaced);
    *arguments = (cg_arguments){0};
}

bool cg_option_given(const cg_arguments *arguments, const char *name)
{
    return find_given(arguments, name) != NULL;
}

const char *cg_option_text(const cg_arguments *arguments, const char *name)
{
    const cg_given_option *given = find_given(arguments, name);
    return given ? given->text : NULL;
}

const char *cg_option_text_at(const cg_arguments *arguments, const char *name, size_t index)
{
    for (size_t i = 0; i < arguments->given_count; i++)
        if (strcmp(arguments->given[i].option->name, name) == 0 && index-- == 0)
            return arguments->given[i].text;
    return NULL;
}

double cg_option_number(const cg_arguments *arguments, const char *name, double fallback)
{
    const cg_given_option *given = find_given(arguments, name);
    return given ? given->number : fallback;
}

cg_status cg_options_refuse(const cg_arguments *arguments, const cg_option *options, const char *subject, cg_error *err)
{
    for (; options->name; options++)
        if (cg_option_given(arguments, options->name))
            return cg_fail(err, CG_ERR_INPUT, "--%s does not apply to %s", options->name, subject);
    return CG_OK;
}

static void print_option(FILE *stream, const cg_option *option)
{
    const int width =
        fprintf(stream, "  --%s%s%s", option->name, option->value ? " " : "", option->value ? option->value : "");
    if (width < HELP_COLUMN - 1)
        fprintf(stream, "%*s%s\n", HELP_COLUMN - width, "", option->help);
    else
        fprintf(stream, "\n%*s%s\n", HELP_COLUMN, "", option->help);
}

void cg_options_print(FILE *stream, const cg_option *options)
{
    for (; options->name; options++)
        print_option(stream, options);
}
