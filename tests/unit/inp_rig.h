// Reading networks in tests. What these return is released when the test ends.
#pragma once
#include "water/document/inp.h"
#include "water/model/generate.h"

// Seven and eight lines, which end among the pipes. The first leaves K without a link.
#define INP_BASE "[JUNCTIONS]\nJ 10 5\nK 20 3\n[RESERVOIRS]\nR 100\n[PIPES]\nP R J 1000 12 100\n"
#define INP_TOWN INP_BASE "Q J K 500 6 120\n"

// Each fails the test when the outcome is the other one.
const cg_model *inp_read_bytes(const void *bytes, size_t size_bytes);
const cg_model *inp_read(const char *text);
const cg_inp_errors *inp_refused(const char *text);

const char *inp_generate(const cg_generate_options *options);
cg_generate_options inp_full_town(int junction_count, uint64_t seed); // with every optional part

const cg_link *inp_link(const cg_model *model, const char *id);
const cg_node *inp_node(const cg_model *model, const char *id);
bool inp_has_notice(const cg_model *model, const char *code, const char *words);

// A seeded whole number from 0 to bound - 1.
unsigned inp_random(uint64_t *state, unsigned bound);
