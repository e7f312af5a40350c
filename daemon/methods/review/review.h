// What the results of network.check, network.compare and network.shutdown share. Beside "summary" and "unit_of", as in
// a study, they have lists of objects for people to read, and for a map the columns "node_table" and "link_table",
// of which "rank" names one.
#pragma once
#include "rpc/call.h"

// For a method that makes only single runs, on the CPU.
cg_status cg_review_refuse_gpu(const cg_call *call, cg_error *err);

// An item of the open "summary". The label has at most 11 characters.
void cg_review_say(cg_writer *writer, const char *label, const char *format, ...) __attribute__((format(printf, 3, 4)));

void cg_review_write_rank(cg_writer *writer, const char *column, const char *worst);

// "unit_of", from pairs of a name and a unit that end with NULL. A column "name:PLAN" has the unit of "name".
void cg_review_write_units(cg_writer *writer, const char *const *pairs);

static inline const char *cg_plural(int count)
{
    return count == 1 ? "" : "s";
}
