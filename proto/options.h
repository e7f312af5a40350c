// The command lines of cgd and cgctl. Options are described by tables, which drive parsing, checking, --help
// and the request's params. Values are checked while parsing, so reading one cannot fail.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "base/error.h"

typedef enum cg_option_kind {
    CG_OPTION_FLAG,
    CG_OPTION_TEXT,
    CG_OPTION_REPEATED, // a text, of which every value is kept
    CG_OPTION_CHOICE,   // one of the words in `value`, such as "auto|cpu|gpu"
    CG_OPTION_NUMBER,   // finite
    CG_OPTION_COUNT,    // a whole number, 0 or more
    CG_OPTION_DURATION, // SECONDS, H:MM, H:MM:SS or a number with s, m, h or d; read as whole seconds
} cg_option_kind;

// A table of options ends with a row whose name is NULL.
typedef struct cg_option {
    const char *name; // without the dashes
    cg_option_kind kind;
    const char *value; // how --help shows the value; NULL for a flag
    const char *help;
    const char *param; // when set, a value that was given is sent as this param of the command's job
} cg_option;

// Any text, and so perhaps the name of a file.
static inline bool cg_option_takes_text(const cg_option *option)
{
    return option->kind == CG_OPTION_TEXT || option->kind == CG_OPTION_REPEATED;
}

typedef struct cg_option_group {
    const char *title; // empty to go on under the previous one
    const cg_option *options;
} cg_option_group;

typedef struct cg_given_option {
    const cg_option *option;
    const char *text;
    double number; // for a number, a count or a duration
} cg_given_option;

// Strings are borrowed from argv.
typedef struct cg_arguments {
    const char **operands; // [operand_count]
    size_t operand_count;
    cg_given_option *given; // [given_count], each option once, with its last value, unless it is REPEATED
    size_t given_count;
    cg_given_option *replaced; // [replaced_count] values that gave way to a different one later on the line
    size_t replaced_count;
} cg_arguments;

// Parses words against groups, which end with a NULL title. Options and operands may be mixed, a value follows a space
// or `=`, `-h` is `--help`, and `--` ends the options. Release the result even after a failure.
cg_status cg_arguments_parse(cg_arguments *arguments, const cg_option_group *groups, int word_count, char *const *words,
                             cg_error *err);
void cg_arguments_release(cg_arguments *arguments);

bool cg_option_given(const cg_arguments *arguments, const char *name);
const char *cg_option_text(const cg_arguments *arguments, const char *name);                  // NULL when not given
const char *cg_option_text_at(const cg_arguments *arguments, const char *name, size_t index); // NULL after the last
double cg_option_number(const cg_arguments *arguments, const char *name, double fallback);

// Fails if any option of the table was given, saying that it does not apply to `subject` ("a matrix").
cg_status cg_options_refuse(const cg_arguments *arguments, const cg_option *options, const char *subject,
                            cg_error *err);

void cg_options_print(FILE *stream, const cg_option *options); // as --help lists them

// Reads a duration as CG_OPTION_DURATION does, for values inside lists and files.
bool cg_duration_parse(const char *text, double *duration_s);
