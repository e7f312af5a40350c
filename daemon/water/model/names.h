// The texts of a model, and the tables that find its elements by ID. Filled by the reader, then only read.
#pragma once
#include "proto/text.h"
#include "water/model/model.h"

typedef struct cg_names cg_names;

cg_names *cg_names_create(void);        // NULL when out of memory
void cg_names_destroy(cg_names *names); // accepts NULL
size_t cg_names_size_bytes(const cg_names *names);

// A NUL-terminated copy that lives as long as `names`, or NULL when out of memory.
const char *cg_names_keep(cg_names *names, cg_span text);

// Makes the table of one name space, for at most `capacity` elements. The elements lie `stride_bytes` apart, each
// begins with its `const char *id`, and they must not move. Returns false when out of memory.
bool cg_names_open(cg_names *names, cg_name_space space, const void *elements, size_t stride_bytes, int capacity);
size_t cg_names_table_bytes(int capacity);

// The element that has this ID already; failing that, gives the ID to `index` and returns it. The caller then sets
// that element's `id`.
int cg_names_claim(cg_names *names, cg_name_space space, cg_span id, int index);

int cg_names_find(const cg_names *names, cg_name_space space, cg_span id); // or CG_NONE
// The same, but first tries the elements at `near` and just after. In a large network that saves a cache miss.
int cg_names_find_near(const cg_names *names, cg_name_space space, cg_span id, int near);
const char *cg_names_suggest(const cg_names *names, cg_name_space space, cg_span id); // or NULL

// The search for the word that a text most likely misspells. Start it with only `wanted` set.
typedef struct cg_guess {
    cg_span wanted;
    const char *best; // NULL while no candidate is close enough
    int cost, rivals; // its edits, and how many later candidates were as close
} cg_guess;

void cg_guess_offer(cg_guess *guess, const char *candidate);
