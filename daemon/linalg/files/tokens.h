// Splits a text of numbers into lines and words. Blank lines are passed over, and % or # starts a comment.
#pragma once
#include "base/error.h"
#include "proto/text.h"

typedef struct cg_tokens {
    cg_lines lines;
    const char *at, *end; // what is left of the present line
} cg_tokens;

cg_tokens cg_tokens_start(const cg_text *text);

bool cg_tokens_next_line(cg_tokens *tokens); // moves to the next line that has a word
bool cg_tokens_more(cg_tokens *tokens);      // whether the present line has another
cg_span cg_tokens_take(cg_tokens *tokens);   // empty at the end of the line

// Takes the next word as a finite number. An error calls it `what`, and has the line.
cg_status cg_tokens_number(cg_tokens *tokens, const char *what, double *value, cg_error *err);

// The same for a whole number from `least` to `most`.
cg_status cg_tokens_whole(cg_tokens *tokens, const char *what, size_t least, size_t most, size_t *value, cg_error *err);

// Says why `word` is not a finite number.
cg_status cg_tokens_refuse(const cg_tokens *tokens, const char *what, cg_span word, cg_error *err);

bool cg_token_is(cg_span word, const char *text); // in any letter case
int cg_token_shown(cg_span word);                 // how many of its bytes an error should quote
