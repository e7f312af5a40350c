#include "proto/number.h"
#include "water/document/reader.h"
#include "water/model/names.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_GUESSES = 2 * CG_INP_MAX_ERRORS, GUESS_WORK = 1 << 20, MOST_RANGE_WORK = 50000000 };
static const double LARGEST = 1e15, SMALLEST = 1e-12;
static const char *const SPACE_NOUNS[] = {"node", "link", "pattern", "curve"};

bool cg_inp_needs(cg_inp *in, int field_count, const char *form)
{
    if (in->field_count >= field_count)
        return true;
    return cg_inp_fault(in, "'%.*s' is incomplete: this line of [%s] should read '%s'",
                        CG_INP_SHOW(cg_inp_trim(in->whole)), cg_inp_section_name(in->block->section), form);
}

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static char upper(char c)
{
    return (char)(is_lower(c) ? c - 'a' + 'A' : c);
}

bool cg_inp_starts_with(cg_span text, const char *word)
{
    for (size_t i = 0; word[i] && !is_lower(word[i]); i++)
        if (i == text.length || upper(text.data[i]) != word[i])
            return false;
    return true;
}

bool cg_inp_is(const cg_inp *in, int field, const char *keyword)
{
    return field < in->field_count && cg_inp_starts_with(in->fields[field], keyword);
}

int cg_inp_match(const cg_inp *in, int field, const char *const *keywords)
{
    for (int i = 0; keywords[i]; i++)
        if (cg_inp_is(in, field, keywords[i]))
            return i;
    return CG_NONE;
}

static void append(char *text, size_t size, const char *before, const char *keyword, const char *after)
{
    char word[32] = "";
    for (size_t i = 0; keyword[i] && i + 1 < sizeof word; i++)
        word[i] = upper(keyword[i]);
    const size_t used = strlen(text);
    (void)snprintf(text + used, size - used, "%s%s%s", before, word, after);
}

int cg_inp_choose(cg_inp *in, int field, const char *const *keywords, const char *what)
{
    const int choice = cg_inp_match(in, field, keywords);
    if (choice != CG_NONE)
        return choice;
    cg_guess guess = {.wanted = field < in->field_count ? in->fields[field] : (cg_span){"", 0}};
    char advice[384] = "";
    if (cg_inp_fault_is_listed(in)) {
        for (int i = 0; keywords[i]; i++)
            cg_guess_offer(&guess, keywords[i]);
        if (guess.best && guess.wanted.length > 3)
            append(advice, sizeof advice, "did you mean ", guess.best, "?");
        else
            for (int i = 0; keywords[i]; i++)
                append(advice, sizeof advice, i == 0 ? "use one of " : ", ", keywords[i], "");
    }
    cg_inp_fault(in, "'%.*s' is not %s; %s", CG_INP_SHOW(guess.wanted), what, advice);
    return CG_NONE;
}

int cg_inp_choose_among(cg_inp *in, int field, const char *const *keywords, const char *const *spellings,
                        const char *what)
{
    for (int i = 0; spellings[i]; i++)
        if (cg_inp_is(in, field, spellings[i]) && in->fields[field].length == strlen(spellings[i]))
            return i;
    return cg_inp_choose(in, field, keywords, what);
}

// EPANET also takes C's hexadecimal numbers.
__attribute__((cold, noinline)) static bool parse_hexadecimal(cg_span text, double *value)
{
    char copy[64] = "", *end = NULL;
    if (text.length >= sizeof copy || !strpbrk(memcpy(copy, text.data, text.length), "xX"))
        return false;
    *value = strtod(copy, &end);
    return *end == '\0' && isfinite(*value);
}

inline bool cg_inp_parse(cg_span text, double *value)
{
    const char *end = text.data + text.length;
    return cg_number_scan(text.data, end, value) == end || parse_hexadecimal(text, value);
}

static const char *why_not_a_number(cg_span text)
{
    if (memchr(text.data, ',', text.length))
        return "is ambiguous: write numbers with a decimal point and no commas, and separate fields with spaces";
    return "is not a finite number";
}

static const char *why_out_of_bounds(double value, cg_inp_bound bound)
{
    if (bound == CG_INP_FINITE)
        return NULL;
    if (fabs(value) > LARGEST)
        return "is too large to compute with";
    if (bound == CG_INP_SIGNED || value >= SMALLEST)
        return NULL;
    if (value <= 0 && bound == CG_INP_POSITIVE)
        return "must be greater than zero";
    if (value < 0)
        return "must not be negative";
    return value == 0 || bound == CG_INP_NOT_NEGATIVE ? NULL : "is too small to compute with";
}

bool cg_inp_number(cg_inp *in, int field, cg_inp_bound bound, const char *what, double *value)
{
    if (field >= in->field_count)
        return true;
    const cg_span text = in->fields[field];
    double number = 0;
    const char *why = cg_inp_parse(text, &number) ? why_out_of_bounds(number, bound) : why_not_a_number(text);
    if (why)
        return cg_inp_fault(in, "the %s '%.*s' %s", what, CG_INP_SHOW(text), why);
    *value = number;
    return true;
}

static int *definition_lines(const cg_inp *in, cg_name_space space)
{
    return space == CG_NODES ? in->node_lines : in->link_lines;
}

int cg_inp_lookup(cg_inp *in, int field, cg_name_space space)
{
    const cg_span id = in->fields[field];
    const int index = cg_names_find(in->model->names, space, id);
    if (index != CG_NONE) {
        if (space <= CG_LINKS && definition_lines(in, space)[index] > in->line)
            in->out_of_order = true;
        return index;
    }
    const char *guess = NULL;
    if (cg_inp_fault_is_listed(in) && in->guesses++ < MOST_GUESSES && cg_inp_advance(in, GUESS_WORK))
        guess = cg_names_suggest(in->model->names, space, id);
    if (guess)
        cg_inp_fault(in, "there is no %s '%.*s'; did you mean '%s'?", SPACE_NOUNS[space], CG_INP_SHOW(id), guess);
    else
        cg_inp_fault(in, "there is no %s '%.*s'", SPACE_NOUNS[space], CG_INP_SHOW(id));
    return CG_NONE;
}

int cg_inp_optional(cg_inp *in, int field, cg_name_space space)
{
    if (field >= in->field_count)
        return CG_NONE;
    const cg_span id = in->fields[field];
    if (id.length == 0 || (id.length == 1 && id.data[0] == '*'))
        return cg_names_find(in->model->names, space, id);
    return cg_inp_lookup(in, field, space);
}

const char *cg_inp_define(cg_inp *in, cg_name_space space)
{
    const cg_span id = in->fields[0];
    const int index = space == CG_NODES ? in->model->node_count : in->model->link_count;
    int *lines = definition_lines(in, space);
    if (id.length == 0) {
        cg_inp_fault(in, "the %s's ID is empty", SPACE_NOUNS[space]);
        return NULL;
    }
    const int holder = cg_names_claim(in->model->names, space, id, index);
    if (holder == index) {
        lines[index] = in->line;
        return cg_inp_keep(in, id);
    }
    const int first = lines[holder] < in->line ? lines[holder] : in->line;
    in->line = lines[holder] < in->line ? in->line : lines[holder];
    cg_inp_fault(in, "the %s ID '%.*s' is already used on line %d", SPACE_NOUNS[space], CG_INP_SHOW(id), first);
    return NULL;
}

bool cg_inp_is_known(const cg_inp *in, cg_name_space space, int index)
{
    return in->out_of_order || definition_lines(in, space)[index] < in->line;
}

static long long leading_integer(cg_span text)
{
    long long value = 0;
    const size_t most_digits = 18;
    for (size_t i = text.length > 0 && text.data[0] == '+'; i < text.length && i < most_digits; i++) {
        if (text.data[i] < '0' || text.data[i] > '9')
            break;
        value = value * 10 + (text.data[i] - '0');
    }
    return value;
}

static int compare(const char *id, cg_span bound)
{
    const int order = strncmp(id, bound.data, bound.length);
    return order != 0 ? order : id[bound.length] != '\0';
}

void cg_inp_each_in_range(cg_inp *in, int field, cg_name_space space,
                          void (*apply)(cg_inp *in, int index, double value), double value)
{
    const cg_model *model = in->model;
    const cg_span low = in->fields[field], high = in->fields[field + 1];
    const long long low_number = leading_integer(low), high_number = leading_integer(high);
    const int count = space == CG_NODES ? model->node_count : model->link_count;
    in->range_work += (int64_t)count * (int64_t)(1 + (low.length + high.length) / 64);
    if (in->range_work > MOST_RANGE_WORK) {
        cg_inp_fault(in, "there are too many ranges of IDs for a network of this size; name the %ss one by one",
                     SPACE_NOUNS[space]);
        return;
    }
    int matched = 0;
    for (int i = 0; i < count && cg_inp_advance(in, 0); i++) {
        const char *id = space == CG_NODES ? model->nodes[i].id : model->links[i].id;
        const long long number = leading_integer((cg_span){id, SIZE_MAX});
        const bool inside = low_number > 0 && high_number > 0 ? number >= low_number && number <= high_number
                                                              : compare(id, low) >= 0 && compare(id, high) <= 0;
        if (inside && cg_inp_is_known(in, space, i)) {
            apply(in, i, value);
            matched++;
        }
    }
    if (matched == 0)
        cg_inp_notice(in, "ignored_input",
                      "this line is read as a range of IDs, from '%.*s' to '%.*s', and no %s above it is in that range",
                      CG_INP_SHOW(low), CG_INP_SHOW(high), SPACE_NOUNS[space]);
}
