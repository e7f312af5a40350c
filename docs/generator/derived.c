// Scenarios and result fields, described from the engine's tables of them.
#include "docs/generator/generator.h"
#include "proto/methods/common.h"
#include "proto/methods/edit.h"
#include "water/report/fields.h"
#include "water/scenario/properties.h"

#include <string.h>

enum { MAX_ROWS = 2 * CG_PROPERTY_COUNT + 1, MAX_WORDS_BYTES = 1024 };

static void list_properties(cg_property_set set, cg_member rows[MAX_ROWS])
{
    for (int i = 0; i < CG_PROPERTY_COUNT; i++) {
        const cg_property_row *property = &cg_properties[i];
        if (!(set & CG_BIT(i)))
            continue;
        cg_member row = {property->name, CG_AS_NUMBER, property->description,
                         CG_RANGE(property->least, property->most)};
        if (property->traits & CG_IS_SERIES)
            row.forms = CG_AS_TEXT | CG_AS_ARRAY;
        else if (property->traits & (CG_IS_NODE | CG_IS_CURVE))
            row.forms = CG_AS_TEXT;
        else if (property->choices) // words, in either case, or times
            row.forms = CG_AS_WHOLE | CG_AS_TEXT | (property->words[0] ? CG_AS_BOOL : 0);
        *rows++ = row;
        if (property->scale_name)
            *rows++ = (cg_member){property->scale_name, CG_AS_NUMBER, CG_RANGE(property->least, property->most)};
    }
}

static cg_member network[MAX_ROWS], node_change[MAX_ROWS], link_change[MAX_ROWS], any_change[MAX_ROWS],
    control[MAX_ROWS];

#define CHANGES(rows) \
    CG_EACH (CG_AS_OBJECT | CG_AS_LIST, .members = (rows), .each = CG_EACH (CG_AS_OBJECT, .members = (rows)))

static const cg_member group[] = {
    CG_IDS_PARAM("nodes", NULL), CG_IDS_PARAM("links", NULL), {"tag", CG_AS_TEXT},
    {"category", CG_AS_TEXT},    {"", .shared = any_change},  {0},
};

static const cg_member scenario[] = {
    {"id", CG_AS_TEXT | CG_AS_NUMBER},
    {"", .shared = network},
    {"patterns", CG_AS_OBJECT, "New factors, by ID", .each = &cg_any_array},
    {"curves", CG_AS_OBJECT, "New points, by ID", .each = &cg_any_array},
    {"controls", CG_AS_OBJECT, "A change, by position in the file", .each = CG_EACH (CG_AS_OBJECT, .members = control)},
    {"nodes", CG_AS_OBJECT, "A change, or a list of them, by ID", .each = CHANGES(node_change)},
    {"links", CG_AS_OBJECT, "A change, or a list of them, by ID", .each = CHANGES(link_change)},
    {"groups", CG_AS_LIST, .each = CG_EACH (CG_AS_OBJECT, .members = group)},
    {"", .shared = cg_structure_params},
    {0},
};

// The names of the fields of nodes, of links or of both, each once and followed by `mark`.
static const char *list_fields(bool of_nodes, bool of_links, const char *mark, char words[MAX_WORDS_BYTES])
{
    words[0] = '\0';
    for (int i = 0; i < CG_FIELD_COUNT; i++) {
        bool is_listed = cg_field_kinds[i].space == CG_NODES ? of_nodes : of_links;
        for (int earlier = 0; earlier < i && of_nodes && of_links; earlier++)
            is_listed &= strcmp(cg_field_kinds[earlier].name, cg_field_kinds[i].name) != 0;
        const size_t used = strlen(words);
        if (is_listed)
            (void)snprintf(words + used, MAX_WORDS_BYTES - used, "%s%s%s", used ? " " : "", cg_field_kinds[i].name,
                           mark);
    }
    return words;
}

const cg_member *cg_derived_member(cg_derived which)
{
    static char words[CG_DERIVED_COUNT][MAX_WORDS_BYTES];
    static cg_member members[CG_DERIVED_COUNT], rows[CG_DERIVED_COUNT][3];
    if (which == CG_DERIVED_SCENARIO) {
        list_properties(CG_NETWORK_PROPERTIES, network);
        list_properties(cg_properties_of(CG_OF_ANY_NODE), node_change);
        list_properties(cg_properties_of(CG_OF_ANY_LINK), link_change);
        list_properties(cg_properties_of(CG_OF_ANY_NODE | CG_OF_ANY_LINK), any_change);
        list_properties(cg_properties_of(CG_OF_CONTROL), control);
        members[which] = (cg_member){.forms = CG_AS_OBJECT, .members = scenario};
    } else if (which == CG_DERIVED_FIELD_NAME) {
        const size_t used = strlen(list_fields(true, true, "", words[which]));
        (void)snprintf(words[which] + used, MAX_WORDS_BYTES - used, " all");
        members[which] = (cg_member){.forms = CG_AS_CHOICE, .choices = words[which]};
    } else {
        const bool of_nodes = which == CG_DERIVED_NODE_FIELDS;
        rows[which][0] = (cg_member){"id?", CG_AS_LIST, .each = &cg_any_text};
        rows[which][1] = (cg_member){list_fields(of_nodes, !of_nodes, "?", words[which]), CG_AS_ARRAY};
        members[which] = (cg_member){.forms = CG_AS_OBJECT, .members = rows[which]};
    }
    return &members[which];
}
