// Runs a check of the CPU's engine in one instruction set: "portable", "avx2" or "avx512".
#pragma once

// Prints whether it ran. A processor that lacks the set skips the test, and an engine of another set fails it.
void test_in_instruction_set(const char *name, void (*check)(void));
