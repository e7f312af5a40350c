// Mutations that keep an input well formed, so that most get past the parser to the code behind it. Each takes and
// returns a size as LLVMFuzzerCustomMutator does, and now and then leaves the work to libFuzzer's own.
#pragma once
#include <cJSON.h>
#include <stddef.h>
#include <stdint.h>

// Changes, drops or repeats the words and lines of a text file.
size_t mutate_words(uint8_t *data, size_t size, size_t max_size, unsigned seed);

// Changes, drops or repeats values in a tree, or grafts in members from anywhere in `donors`.
void mutate_json(cJSON *json, const cJSON *donors, unsigned *seed);
