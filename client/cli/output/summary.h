// The lines for people that every job prints on standard output:
//
//     town.inp: solved in 4 trials                       cg_print_verdict
//       Scenario    Alternative A (a.json)               cg_print_verdict
//       Time        1.2 ms on cpu (solving 310 µs)       cg_print_verdict
//       Warning     ...                                  cg_print_warnings
//       Pressure    lowest 31.2 m at J7                  cg_print_row
//       Output      town.html                            cg_print_outputs
#pragma once
#include "client/cli/client.h"

#include <stdio.h>

// `detail` follows "solved" or "NOT CONVERGED" after a space, such as "in 4 trials", and may be NULL.
void cg_print_verdict(const char *subject, const cJSON *result, const char *detail);
void cg_print_row(const char *label, const char *format, ...) __attribute__((format(printf, 2, 3)));
void cg_print_scenario(const cJSON *result); // if the result has one in its heading
void cg_print_warnings(const cJSON *result);
void cg_tell_warnings(const cJSON *result); // on standard error, where standard output may hold a file
void cg_print_outputs(const cg_arguments *arguments);

// For --timings: result.timing by stage, and result.iterations as a table headed by iteration_name ("Trial").
void cg_print_timings(const cg_reply *reply, const char *iteration_name);

// For --json: the result as the daemon wrote it, on one line. Only for a reply that is not binary.
void cg_print_json(const cg_reply *reply);

// Prints text and a newline, with `?` for each control character: a name from a file must not steer the terminal.
void cg_print_harmless_line(FILE *stream, const char *text);

// Short texts returned by value, for use as arguments: printf("%s", cg_elapsed_text(1250).text).
typedef struct cg_short_text {
    char text[32];
} cg_short_text;

cg_short_text cg_elapsed_text(double microseconds); // "1.25 ms"
cg_short_text cg_clock_text(double seconds);        // "26:05", or "26:05:30" when there are seconds
cg_short_text cg_date_text(void);                   // now, as "2025-03-01 14:05 CET"
cg_short_text cg_size_text(double size_bytes);      // "1.5 GiB"
cg_short_text cg_count_text(double count);          // "12,527"

// A member of an object, or NaN or "" when it is absent or of another type.
double cg_member_number(const cJSON *object, const char *key);
const char *cg_member_string(const cJSON *object, const char *key);
