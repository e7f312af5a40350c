// The words in a table: column headings, the units that go with them, and labels such as "Total".
#pragma once
#include <stdbool.h>
#include <stddef.h>

// Whether the text is one of `words`, which are in lower case with spaces between them. Only its letters and digits
// count, in either case: "Tag Name:" is tagname.
bool cg_is_word_among(const char *text, const char *words);

typedef struct cg_column_heading {
    char name[600], unit[64]; // the unit is "" if it has none
} cg_column_heading;

// "U1 (m)" and "U1 [m]"; and for a unit that is known, also "U1 m", "U1, m" and "U1_m".
cg_column_heading cg_column_heading_split(const char *text);

typedef enum cg_dimension {
    CG_NO_DIMENSION,
    CG_FLOW,
    CG_LENGTH,
    CG_PRESSURE,
    CG_TIME,
    CG_OTHER_DIMENSION
} cg_dimension;

typedef struct cg_unit {
    cg_dimension dimension;
    double per_base; // how many make a cfs, a foot, a foot of water or a second
} cg_unit;

// Knows the usual spellings, such as LPS, L/s and m³/h. A dash is a plain number.
bool cg_unit_find(const char *text, cg_unit *unit);

bool cg_is_price_unit(const char *text);      // a currency, alone or as in $/ft and "EUR per MWh"
const char *cg_price_basis(const char *unit); // what a price is for, such as the ft of $/ft; or ""

void cg_lower_words(char *text, size_t length); // makes "Roughness scale" the name of a field, roughness_scale
