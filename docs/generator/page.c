// The manual's tables of params: one for each method, and then one for each set of params that methods share.
// NOLINTBEGIN(misc-no-recursion): as deep as the descriptions nest
#include "docs/generator/generator.h"

#include <assert.h>
#include <ctype.h>
#include <stdint.h>
#include <string.h>

enum { MAX_SEEN = 256, MAX_PATH_BYTES = 128 };

// The shared sets that tables have pointed to, and the nested objects that have been listed.
static const cg_member *shared[MAX_SEEN], *listed[MAX_SEEN];

static bool add_new(const cg_member *seen[MAX_SEEN], const cg_member *row)
{
    int i = 0;
    for (; seen[i]; i++)
        if (seen[i]->shared == row->shared && seen[i]->members == row->members)
            return false;
    assert(i + 1 < MAX_SEEN);
    seen[i] = row;
    return true;
}

static void print_choices(FILE *file, const cg_member *member)
{
    const char *word = member->choices;
    for (int position = 0; *word; position++) {
        const int size = (int)strcspn(word, " ");
        const bool is_default = member->has_default && position == (int)member->default_value;
        fprintf(file, "%s%s`%.*s`%s", position ? ", " : "", is_default ? "**" : "", size, word, is_default ? "**" : "");
        word += size + (word[size] == ' ');
    }
}

static void print_number(FILE *file, const cg_member *member, const char *noun)
{
    fputs(noun, file);
    if (cg_member_has_range(member))
        fprintf(file, " %s %g", member->excludes_least ? "above" : "from", member->least);
    if (cg_member_has_range(member) && member->most < INT32_MAX >> 1)
        fprintf(file, " to %g", member->most);
}

static void print_form(FILE *file, const cg_member *member, unsigned form)
{
    const cg_member *item =
        member->each && member->each->derived ? cg_derived_member(member->each->derived) : member->each;
    if (form == CG_AS_WHOLE || form == CG_AS_NUMBER) {
        print_number(file, member, form == CG_AS_WHOLE ? "integer" : "number");
    } else if (form == CG_AS_CHOICE) {
        print_choices(file, member);
    } else if (form == CG_AS_LIST && item && item->choices) {
        fputs("list of ", file);
        print_choices(file, item);
    } else {
        fputs(form == CG_AS_BOOL    ? "boolean"
              : form == CG_AS_TEXT  ? "text"
              : form == CG_AS_ARRAY ? "array"
              : form == CG_AS_FILE  ? "file"
              : form == CG_AS_LIST  ? "list"
                                    : "object",
              file);
    }
}

static void print_value(FILE *file, const cg_member *member)
{
    for (unsigned form = 1; form <= member->forms; form <<= 1) {
        if (member->forms & form) {
            fputs(member->forms & (form - 1) ? " or " : "", file);
            print_form(file, member, form);
        }
    }
    if (member->has_default && member->forms == CG_AS_BOOL)
        fputs(member->default_value != 0 ? "; **true**" : "; **false**", file);
    else if (member->has_default && !member->choices)
        fprintf(file, "; **%g**", member->default_value);
    if (member->is_required)
        fputs("; required", file);
    if (member->or_else)
        fprintf(file, "; give this or `%s`", member->or_else);
}

static void print_rows(FILE *file, const cg_member *members, const char *prefix)
{
    for (const cg_member *member = members; member->name; member++) {
        if (member->shared) {
            add_new(shared, member);
            fprintf(file, "| `%s*` | | Those of [%s](#params-of-", prefix, member->name);
            for (const char *letter = member->name; *letter; letter++)
                if (isalpha(*letter) || *letter == ' ')
                    fputc(*letter == ' ' ? '-' : *letter, file);
            fputs(") |\n", file);
            continue;
        }
        fprintf(file, "| `%s%s` | ", prefix, member->name);
        print_value(file, member);
        fprintf(file, " | %s |\n", member->meaning ? member->meaning : "");

        const cg_member *inner = member->forms & CG_AS_LIST ? member->each : member;
        char path[MAX_PATH_BYTES];
        (void)snprintf(path, sizeof path, "%s%s%s.", prefix, member->name, inner == member ? "" : "[]");
        if (inner->members && add_new(listed, inner))
            print_rows(file, inner->members, path);
    }
}

static void print_table(FILE *file, const cg_member *members)
{
    fputs("\n| Param | Value | Meaning |\n|---|---|---|\n", file);
    print_rows(file, members, "");
}

void cg_print_page_start(FILE *file)
{
    fputs(
        "<!-- Written by `make reference` from proto/methods/. -->\n"
        "# Params of each method\n\n"
        "Defaults are in bold, and a boolean without one is false. An array is a list of numbers, and a file is text;\n"
        "either may be a [binary payload](protocol.md#binary-payloads) instead. An object's members are listed where "
        "it\n"
        "first appears. Each method's schema also describes its reply.\n",
        file);
}

void cg_print_page_section(FILE *file, const cg_method *method)
{
    fprintf(file, "\n## %s\n\n%s [Schema](../proto/schema/%s.json).\n", method->name, method->spec->summary,
            method->name);
    const cg_member *params = method->spec->params;
    if (params[1].name || !params->shared)
        print_table(file, params);
}

void cg_print_page_end(FILE *file)
{
    for (int i = 0; shared[i]; i++) {
        fprintf(file, "\n## Params of %s\n", shared[i]->name);
        print_table(file, shared[i]->shared);
    }
}
// NOLINTEND(misc-no-recursion)
