// What the parts of the writer share. It compares the model with the one that the scenario makes of it, and changes
// the lines that say what differs.
#pragma once
#include "proto/clock_time.h"
#include "water/document/writing/draft.h"
#include "water/scenario/edit_kinds.h"
#include "water/scenario/edited_model.h"

#include <math.h>

enum { CG_RECENT_PATTERNS = 64 };

typedef struct cg_made_pattern {
    const char *id;
    const double *factors;
    int count;
} cg_made_pattern;

typedef struct cg_writing {
    cg_draft *draft;
    const cg_model *old, *now; // `now` is as at time 0
    const cg_edit *later;      // [later_count] by target and index, and then in the order in which they apply
    int later_count;

    int pattern_step_s; // of the new file
    int period_count;   // that a pattern which stands for timed changes must cover
    int most_periods;   // that it may have
    double *factors;    // [most_periods] workspace
    const char **spare_ids;
    cg_made_pattern recent[CG_RECENT_PATTERNS]; // which elements that change alike can share
    int made_count, last_pattern_number;
} cg_writing;

typedef struct cg_edit_range {
    const cg_edit *first, *end;
} cg_edit_range;

// By more than converting units can explain.
static inline bool cg_differs(double a, double b)
{
    return fabs(a - b) > 1e-12 * fmax(fabs(a), fabs(b));
}

// ---- write.c

cg_edit_range cg_later_edits(const cg_writing *w, cg_edit_target target, int index);

// ---- keyed.c: sections in which a line gives an element a value, and the last such line counts

typedef struct cg_keyed_lines {
    cg_inp_section section;
    const char *keyword; // that comes before the ID, or NULL
    cg_name_space space;
    int range_fields;                // a line with this many fields or more names a range of IDs; 0 if none can
    cg_draft_line **of, *last_range; // found on first use
} cg_keyed_lines;

// The line that has the last word on an element, or NULL.
cg_draft_line *cg_keyed_line(cg_writing *w, cg_keyed_lines *lines, int element);
// Makes these the fields after the element's ID, in that line or in a new one.
void cg_keyed_set(cg_writing *w, cg_keyed_lines *lines, int element, const char *const *values);
// Makes these the fields after the keywords, on every line that has them, or else on a new one. The keywords are as for
// cg_inp_is, so one without capitals matches any word. There are one or two values.
void cg_write_setting(cg_writing *w, cg_inp_section section, const char *const *keywords, const char *const *values);

// ---- patterns.c, series.c

const char *cg_pattern_id(cg_writing *w, int pattern); // NULL for CG_NONE; writes a scenario's own pattern on first use
// `end_s` is the time from which the pattern is wrong, which a comment gives, or CG_NONE if it is meant to repeat.
const char *cg_make_pattern(cg_writing *w, const double *factors, int count, int end_s);
const char *cg_constant_pattern(cg_writing *w);
void cg_write_patterns(cg_writing *w);
void cg_write_curves(cg_writing *w);

// A quantity and the ID of its pattern, or NULL.
typedef struct cg_patterned {
    double base;
    const char *pattern;
} cg_patterned;

int cg_common_divisor(int a, int b);
void cg_write_pattern_step(cg_writing *w);  // if it is shorter than the file's
void cg_choose_pattern_step(cg_writing *w); // before any of the rest
// A value that edits of two kinds may change during the run, as one base and one pattern.
cg_patterned cg_series_of(cg_writing *w, int base_kind, int pattern_kind, int index, double base, int pattern);
bool cg_pump_needs_series(const cg_writing *w, int link);
const char *cg_pump_pattern(cg_writing *w, int link);

// ---- The sections

void cg_write_options(cg_writing *w);
void cg_write_nodes(cg_writing *w);
void cg_write_links(cg_writing *w);
void cg_write_operation(cg_writing *w); // controls and rules
void cg_write_chemistry(cg_writing *w);

// Takes the actions on the marked links out of the rules, and with them any rule that has no other (rules.c).
void cg_drop_rule_actions(cg_draft *draft, const cg_model *model, const bool *is_marked);
