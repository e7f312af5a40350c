// Splits a text of numbers into lines and words. Blank lines are passed over, and % or # starts a comment.
#pragma once
#include "base/error.h"
#include "proto/text.h"

typedef struct cg_words {
    cg_lines lines;
    const char *at, *end; // what is left of the present line
} cg_words;

cg_words cg_words_start(const cg_text *text);

bool cg_words_next_line(cg_words *words); // moves to the next line that has a word
bool cg_words_more(cg_words *words);      // whether the present line has another
cg_span cg_words_take(cg_words *words);   // empty at the end of the line

// Takes the next word as a finite number. An error calls it `what`, and has the line.
cg_status cg_words_number(cg_words *words, const char *what, double *value, cg_error *err);

// The same for a whole number from `least` to `most`.
cg_status cg_words_whole(cg_words *words, const char *what, size_t least, size_t most, size_t *value, cg_error *err);

// Says why `word` is not a finite number.
cg_status cg_words_refuse(const cg_words *words, const char *what, cg_span word, cg_error *err);

bool cg_word_is(cg_span word, const char *text); // in any letter case
int cg_word_shown(cg_span word);                 // how many of its bytes an error should quote
