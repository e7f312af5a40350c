// Splits a file at its section headers, and recognises files that are something else.
#include "water/document/reader.h"
#include "water/model/names.h"

#include <string.h>

static const char *const NAMES[CG_INP_SECTION_COUNT + 1] = {
    "TITLE",    "OPTIONS", "TIMES",  "PATTERNS", "CURVES",    "JUNCTIONS", "RESERVOIRS", "TANKS",
    "PIPES",    "PUMPS",   "VALVES", "DEMANDS",  "EMITTERS",  "LEAKAGE",   "CONTROLS",   "RULES",
    "ENERGY",   "SOURCES", "MIXING", "STATUS",   "QUALITY",   "REACTIONS", "TAGS",       "COORDINATES",
    "VERTICES", "REPORT",  "LABELS", "BACKDROP", "ROUGHNESS", "END",       NULL};
static const char *const SWMM_NAMES[] = {"CONDUITS",  "OUTFALLS", "XSECTIONS", "SUBCATCHMENTS",
                                         "RAINGAGES", "SUBAREAS", NULL};
static const char MARK[] = "\xEF\xBB\xBF";

typedef struct scan {
    cg_inp_block open; // its section is CG_INP_SECTION_COUNT before the first header and under an unknown one
    cg_span name;      // as written
    int data_lines;
    bool marked; // a byte-order mark precedes the header
    bool any_known;
    const char *swmm_name;
} scan;

const char *cg_inp_section_name(cg_inp_section section)
{
    return NAMES[section];
}

static int find_name(const char *const *names, cg_span name)
{
    int i = 0;
    while (names[i] && !(name.length == strlen(names[i]) && cg_inp_starts_with(name, names[i])))
        i++;
    return i;
}

static void refuse(cg_inp *in, const char *reason)
{
    *in->errors = (cg_inp_errors){0};
    in->line = 0;
    cg_inp_fault(in, "%s", reason);
    if (in->status == CG_OK)
        in->status = CG_ERR_INPUT;
}

// Skipping a misspelt section would quietly change the answer, so only names unlike EPANET's are let through.
static void skip_unknown(cg_inp *in, const scan *state)
{
    cg_guess guess = {.wanted = state->name};
    for (int section = CG_INP_OPTIONS; section <= CG_INP_REACTIONS; section++)
        cg_guess_offer(&guess, NAMES[section]);
    if (guess.best)
        cg_inp_fault(in, "there is no section [%.*s]; did you mean [%s]?", CG_INP_SHOW(state->name), guess.best);
    else
        cg_inp_notice(in, "ignored_input", "[%.*s] is not an EPANET section and was skipped", CG_INP_SHOW(state->name));
}

static void close_block(cg_inp *in, scan *state, const char *end)
{
    const cg_inp_section section = state->open.section;
    if (state->data_lines == 0 || state->open.header_line == 0)
        return;
    in->line = state->open.header_line;
    if (section == CG_INP_SECTION_COUNT) {
        skip_unknown(in, state);
        return;
    }
    if (state->marked && section > CG_INP_TITLE && section <= CG_INP_REACTIONS)
        cg_inp_notice(in, "departure", "[%s] follows a byte-order mark: it was read, where EPANET would miss it",
                      NAMES[section]);
    in->line_counts[section] += state->data_lines;
    state->open.text.length = (size_t)(end - state->open.text.data);
    cg_inp_block *block = cg_inp_append(in, &in->blocks, sizeof *block, 0);
    if (block)
        *block = state->open;
}

// Starts a block if the line, which begins with a bracket, is a header.
static void read_header(cg_inp *in, scan *state, cg_span line, const cg_lines *lines)
{
    const char *closing = memchr(line.data, ']', line.length), *end = line.data + line.length;
    const cg_span name = cg_inp_trim((cg_span){line.data + 1, (size_t)((closing ? closing : end) - line.data - 1)});
    const cg_inp_section section = (cg_inp_section)find_name(NAMES, name);
    cg_inp_split(in, closing ? (cg_span){closing + 1, (size_t)(end - closing - 1)} : line);
    if (!closing || (section == CG_INP_SECTION_COUNT && in->field_count > 0)) {
        in->line = lines->number;
        if (section != CG_INP_SECTION_COUNT || (state->open.section > CG_INP_TITLE && state->open.section < CG_INP_END))
            cg_inp_fault(in, "'%.*s' starts like a section header, but is not of the form [NAME]", CG_INP_SHOW(line));
        if (section == CG_INP_SECTION_COUNT && state->open.section == CG_INP_TITLE)
            return;
    }
    close_block(in, state, line.data);
    state->open = (cg_inp_block){.section = section, .header_line = lines->number, .text = {lines->next, 0}};
    state->name = name;
    state->data_lines = 0;
    state->marked = lines->number == 1 && in->text.had_mark && in->text.encoding == CG_UTF8;
    state->any_known |= section != CG_INP_SECTION_COUNT;
    if (!state->swmm_name)
        state->swmm_name = SWMM_NAMES[find_name(SWMM_NAMES, name)];
}

static bool begins(cg_span text, const char *start)
{
    return text.length >= strlen(start) && memcmp(text.data, start, strlen(start)) == 0;
}

static const char *name_other_format(cg_span text)
{
    if (memmem(text.data, text.length < 32 ? text.length : 32, "\t<EPANET2>", 10))
        return "this is a binary .net project file; in EPANET, choose File > Export > Network to save it as an .inp "
               "file";
    if (begins(text, "PK\x03\x04"))
        return "this is a ZIP archive or an Office document, not an EPANET .inp file";
    if (begins(text, "{\\rtf"))
        return "this is a rich-text document; save the network as plain text";
    return NULL;
}

static void judge_format(cg_inp *in, const scan *state)
{
    if (state->swmm_name && in->line_counts[CG_INP_PIPES] == 0)
        refuse(in, "this is a SWMM drainage model, which shares the .inp extension; cgd reads EPANET water networks");
    else if (in->text.size_bytes == 0)
        refuse(in, "the file is empty");
    else if (!state->any_known)
        refuse(in, "this is not an EPANET .inp file: it has no section such as [JUNCTIONS] or [PIPES]");
}

// The line from its first field on. Files that were joined end to end have byte-order marks in the middle.
static cg_span content(cg_span line)
{
    if (begins(line, MARK))
        line = (cg_span){line.data + strlen(MARK), line.length - strlen(MARK)};
    return line.length > 0 && line.data[0] > ' ' ? line : cg_inp_trim(line);
}

void cg_inp_find_blocks(cg_inp *in)
{
    const char *other = name_other_format((cg_span){in->text.data, in->text.size_bytes});
    if (other) {
        refuse(in, other);
        return;
    }
    scan state = {.open.section = CG_INP_SECTION_COUNT};
    cg_lines lines = cg_lines_start(in->text.data, in->text.size_bytes);
    const char *nul = memchr(in->text.data, '\0', in->text.size_bytes);
    for (cg_span line; state.open.section != CG_INP_END && cg_lines_next(&lines, &line) && cg_inp_advance(in, 0);) {
        if (nul && nul < lines.next) {
            in->line = lines.number;
            cg_inp_notice(in, "ignored_input",
                          "the file may be damaged: it holds NUL bytes, and the rest of such a line is skipped");
            nul = NULL;
        }
        const cg_span data = content(line);
        if (data.length > 0 && data.data[0] == '[')
            read_header(in, &state, data, &lines);
        else
            state.data_lines += data.length > 0 && data.data[0] != ';';
    }
    close_block(in, &state, lines.end);
    if (in->status == CG_OK)
        judge_format(in, &state);
}
