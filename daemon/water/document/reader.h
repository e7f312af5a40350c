// What the parts of the .inp reader share.
//
// The file is first split into its sections, which are then read in stages: options, patterns and curves; junctions;
// tanks; links; and what refers to those. Each line therefore finds everything it names, wherever that stands in the
// file, and is checked and converted on the spot. A bad line records a fault and reading goes on.
#pragma once
#include "proto/text.h"
#include "water/document/inp.h"

#include <stdint.h>

typedef enum cg_inp_section {
    CG_INP_TITLE,
    CG_INP_OPTIONS,
    CG_INP_TIMES,
    CG_INP_PATTERNS,
    CG_INP_CURVES,
    CG_INP_JUNCTIONS,
    CG_INP_RESERVOIRS,
    CG_INP_TANKS,
    CG_INP_PIPES,
    CG_INP_PUMPS,
    CG_INP_VALVES,
    CG_INP_DEMANDS,
    CG_INP_EMITTERS,
    CG_INP_LEAKAGE,
    CG_INP_CONTROLS,
    CG_INP_RULES,
    CG_INP_ENERGY,
    CG_INP_SOURCES,
    CG_INP_MIXING,
    CG_INP_STATUS,
    CG_INP_QUALITY,
    CG_INP_REACTIONS,
    CG_INP_TAGS,
    CG_INP_COORDINATES,
    CG_INP_VERTICES,
    CG_INP_REPORT,
    CG_INP_LABELS,
    CG_INP_BACKDROP,
    CG_INP_ROUGHNESS,
    CG_INP_END,
    CG_INP_SECTION_COUNT
} cg_inp_section;

// The lines under one header.
typedef struct cg_inp_block {
    cg_inp_section section;
    int header_line;
    cg_span text;
    bool si;      // as far as the options above it say
    int headloss; // likewise
} cg_inp_block;

// An array that grows. With `owners`, each item belongs to an element, by which the items are later grouped.
typedef struct cg_inp_list {
    void *items;
    int *owners;
    int count, capacity;
} cg_inp_list;

// The options that cannot be converted until all have been read, as written.
typedef struct cg_inp_written {
    int flow_code, pressure_code;
    double viscosity, diffusivity, head_error, flow_change, min_pressure, required_pressure;
    cg_span default_pattern, trace_node;
    int trace_line, exponent_line, multiplier_line;
} cg_inp_written;

enum { CG_INP_MAX_FIELDS = 40, CG_INP_MAX_NOTICES = 128 };

typedef struct cg_inp {
    cg_model *model;
    cg_task *task;
    cg_inp_errors *errors;
    cg_error *err;
    cg_status status; // of what ends the reading at once: memory, a limit, cancellation, or another kind of file
    cg_text text;
    size_t done_bytes;
    size_t work; // since the last poll
    int guesses; // searches for a misspelt ID

    cg_inp_list blocks;
    int line_counts[CG_INP_SECTION_COUNT]; // of the lines that hold data

    // The line being read.
    const cg_inp_block *block;
    int line, field_count;
    cg_span whole, fields[CG_INP_MAX_FIELDS];
    cg_span rest; // after the fields: the comment, or more fields

    int *node_lines, *link_lines; // where each is defined
    // The file names a node or link above its definition. EPANET refuses such files, so its habit of ignoring
    // whatever stands in the wrong order need not be followed.
    bool out_of_order;
    const char *notice_formats[CG_INP_MAX_NOTICES];

    cg_inp_written written;
    cg_inp_list factors, curve_points, demands, vertices;
    double *last_x;        // [curve]
    bool *demand_replaced; // [junction] by a line of [DEMANDS]
    bool *speeds_checked;  // [pattern]
    bool *heads_checked;   // [curve]
    int title_count, rule_stage;
    int last_placed; // the element of the latest coordinates or vertex
    int64_t range_work;
    double bulk_per_day, wall_per_day;
    int correlation_line, price_pattern;
} cg_inp;

// reader.c: faults, notices and memory.

// Shows a field in a message: "%.*s".
#define CG_INP_SHOW(span) cg_inp_shown_length(span), (span).data
int cg_inp_shown_length(cg_span text);

// Records a fault at in->line. Returns false.
bool cg_inp_fault(cg_inp *in, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool cg_inp_fault_is_listed(const cg_inp *in); // whether one at in->line would be among the first
// Adds a warning at in->line; only the first few of each kind are kept.
void cg_inp_notice(cg_inp *in, const char *code, const char *format, ...) __attribute__((format(printf, 3, 4)));

void cg_inp_poll(cg_inp *in);

// Counts work, in bytes read or their like, and now and then polls the task. Returns whether to go on.
static inline bool cg_inp_advance(cg_inp *in, size_t work)
{
    const size_t least_work = 16, work_per_poll = 1 << 18;
    in->work += least_work + work;
    if (in->work >= work_per_poll)
        cg_inp_poll(in);
    return in->status == CG_OK;
}

// These set in->status when they fail.
bool cg_inp_reserve(cg_inp *in, size_t size_bytes);
void cg_inp_out_of_memory(cg_inp *in);
void *cg_inp_allocate(cg_inp *in, int count, size_t item_bytes); // zeroed
const char *cg_inp_keep(cg_inp *in, cg_span text);               // a copy owned by the model; "" on failure
bool cg_inp_make_room(cg_inp *in, cg_inp_list *list, size_t item_bytes, int capacity);
void *cg_inp_append(cg_inp *in, cg_inp_list *list, size_t item_bytes, int owner);

// Empties the list into an array for the model, ordered by owner and then as appended. Calls `place` with each
// owner's share.
void *cg_inp_group(cg_inp *in, cg_inp_list *list, size_t item_bytes, int owner_count,
                   void (*place)(cg_model *model, int owner, int first, int count));

// split.c

void cg_inp_split(cg_inp *in, cg_span text); // sets the fields and the rest, from a part of in->text
cg_span cg_inp_trim(cg_span text);

// fields.c: the fields of the line being read. Those that take `what` record a fault when they fail.

bool cg_inp_needs(cg_inp *in, int field_count, const char *form);

bool cg_inp_starts_with(cg_span text, const char *word);
// Whether a field begins with a keyword's capitals, in any case: "DURAtion" matches "dura" but not "dur".
bool cg_inp_is(const cg_inp *in, int field, const char *keyword);
// The first of a NULL-ended list of keywords that matches, or CG_NONE.
int cg_inp_match(const cg_inp *in, int field, const char *const *keywords);
int cg_inp_choose(cg_inp *in, int field, const char *const *keywords, const char *what);
// Likewise, but also takes the spellings of other programs, listed in the keywords' order. Faults do not mention them.
int cg_inp_choose_among(cg_inp *in, int field, const char *const *keywords, const char *const *spellings,
                        const char *what);

// But for CG_INP_FINITE, sizes are bounded so that no law can overflow.
typedef enum cg_inp_bound {
    CG_INP_FINITE,
    CG_INP_SIGNED,
    CG_INP_NOT_NEGATIVE,
    CG_INP_POSITIVE,
    CG_INP_ZERO_OR_POSITIVE
} cg_inp_bound;

bool cg_inp_parse(cg_span text, double *value);
// Leaves *value alone when the line has no such field, or the field is bad.
bool cg_inp_number(cg_inp *in, int field, cg_inp_bound bound, const char *what, double *value);

int cg_inp_lookup(cg_inp *in, int field, cg_name_space space);   // records a fault when it returns CG_NONE
int cg_inp_optional(cg_inp *in, int field, cg_name_space space); // CG_NONE, with no fault, when absent or `*`
// Gives the line's first field to the next element of a name space. Returns the ID, or NULL for a repeated one.
const char *cg_inp_define(cg_inp *in, cg_name_space space);
// Whether EPANET knows a node or link when it reads this line, or its order does not matter.
bool cg_inp_is_known(const cg_inp *in, cg_name_space space, int index);
// Applies a value to each node or link whose ID lies between two fields.
void cg_inp_each_in_range(cg_inp *in, int field, cg_name_space space,
                          void (*apply)(cg_inp *in, int index, double value), double value);

// times.c
// Reads the time in fields [first, end), a value and perhaps its unit, as seconds that are not yet rounded.
bool cg_inp_time(cg_inp *in, int first, int end, double *seconds);

// blocks.c
void cg_inp_find_blocks(cg_inp *in);
const char *cg_inp_section_name(cg_inp_section section);
