// Goes through the file's text: for the line of each element, and for lines and tables that have no effect.
#include "water/model/names.h"
#include "water/study/check/checker.h"

#include <string.h>
#include <strings.h>

typedef enum role { DEFINES, PLACES, SHAPES, TAGS, RULES } role;

typedef struct section {
    const char *header; // how it begins
    role role;
    cg_name_space space;
} section;

static const section sections[] = {
    {"[JUNC", DEFINES, CG_NODES},    {"[RESE", DEFINES, CG_NODES},  {"[TANK", DEFINES, CG_NODES},
    {"[PIPE", DEFINES, CG_LINKS},    {"[PUMP", DEFINES, CG_LINKS},  {"[VALV", DEFINES, CG_LINKS},
    {"[PATT", DEFINES, CG_PATTERNS}, {"[CURV", DEFINES, CG_CURVES}, {"[COOR", PLACES, CG_NODES},
    {"[VERT", SHAPES, CG_LINKS},     {"[TAGS", TAGS, CG_NODES},     {"[RULE", RULES, CG_LINKS},
};

static bool begins_with(cg_span text, const char *word)
{
    return text.length >= strlen(word) && strncasecmp(text.data, word, strlen(word)) == 0;
}

// Takes a word, or a text in quotes, off the line. It is empty at the end and at a comment.
static cg_span take_field(cg_span *line)
{
    const char *at = line->data, *end = at + line->length;
    while (at < end && (*at == ' ' || *at == '\t'))
        at++;
    const bool is_quoted = at < end && *at == '"';
    const char *start = at += is_quoted;
    while (at < end && !strchr(is_quoted ? "\";" : " \t;", *at))
        at++;
    const cg_span field = {start, (size_t)(at - start)};
    at += at < end && *at == '"';
    *line = (cg_span){at, (size_t)(end - at)};
    return field;
}

static const section *section_of(cg_span header)
{
    for (size_t i = 0; i < sizeof sections / sizeof *sections; i++)
        if (begins_with(header, sections[i].header))
            return &sections[i];
    return NULL;
}

static void read_line(cg_checker *c, const section *in, cg_span id, cg_span rest, int line)
{
    cg_name_space space = in->space;
    if (in->role == TAGS) {
        space = begins_with(id, "LINK") ? CG_LINKS : CG_NODES;
        id = take_field(&rest);
    }
    const int element = cg_names_find(c->model->names, space, id);
    if (element == CG_NONE && in->role != DEFINES)
        cg_check_add(c, (cg_check_finding){CG_SEVERITY_WARNING, "unknown_element", .line = line},
                     "there is no %s '%.*s', so this line of %s does nothing", space == CG_NODES ? "node" : "link",
                     id.length < 60 ? (int)id.length : 60, id.data,
                     in->role == TAGS     ? "[TAGS]"
                     : in->role == PLACES ? "[COORDINATES]"
                                          : "[VERTICES]");
    else if (element != CG_NONE && in->role == PLACES)
        c->position_lines[element] = line;
    else if (element != CG_NONE && in->role == DEFINES && c->lines[space][element] == 0)
        c->lines[space][element] = line;
}

static void read_lines(cg_checker *c, const cg_text *text)
{
    const section *in = NULL;
    int rule_count = 0;
    cg_lines lines = cg_lines_start(text->data, text->size_bytes);
    for (cg_span line; cg_lines_next(&lines, &line);) {
        const cg_span first = take_field(&line);
        if (begins_with(first, "[END"))
            break;
        if (begins_with(first, "["))
            in = section_of(first);
        else if (in && in->role != RULES && first.length > 0)
            read_line(c, in, first, line, lines.number);
        else if (in && begins_with(first, "RULE") && rule_count < c->model->rule_count)
            c->rule_lines[rule_count++] = lines.number;
    }
}

static void find_unused(cg_checker *c)
{
    const cg_model *model = c->model;
    bool *patterns = cg_check_alloc(c, model->pattern_count + 1, sizeof *patterns); // each after a place for CG_NONE
    bool *curves = cg_check_alloc(c, model->curve_count + 1, sizeof *curves);
    if (!patterns || !curves)
        return;
    patterns[1 + model->options.default_pattern] = true;
    for (int i = 0; i < model->demand_count; i++)
        patterns[1 + model->demands[i].pattern] = true;
    for (const cg_node *node = model->nodes; node < model->nodes + model->node_count; node++)
        patterns[node->source_type == CG_SOURCE_NONE ? 0 : 1 + node->source_pattern] = true;
    for (const cg_tank *tank = model->tanks; tank < model->tanks + model->tank_count; tank++)
        patterns[1 + tank->head_pattern] = curves[1 + tank->volume_curve] = true;
    for (const cg_pump *pump = model->pumps; pump < model->pumps + model->pump_count; pump++) {
        patterns[1 + pump->speed_pattern] = patterns[1 + pump->price_pattern] = true;
        curves[1 + pump->curve] = curves[1 + pump->efficiency_curve] = true;
    }
    for (const cg_link *link = model->links; link < model->links + model->link_count; link++)
        curves[link->type == CG_GPV || link->type == CG_PCV ? 1 + link->curve : 0] = true;
    for (int i = 0; i < model->pattern_count; i++)
        if (!patterns[1 + i])
            cg_check_add(c, CG_FINDING(NOTE, "unused_pattern", 0, CG_PATTERNS, i), "nothing uses pattern '%s'",
                         model->patterns[i].id);
    for (int i = 0; i < model->curve_count; i++)
        if (!curves[1 + i])
            cg_check_add(c, CG_FINDING(NOTE, "unused_curve", 0, CG_CURVES, i), "nothing uses curve '%s'",
                         model->curves[i].id);
}

void cg_check_source(cg_checker *c)
{
    const cg_model *model = c->model;
    c->lines[CG_NODES] = cg_check_alloc(c, model->node_count, sizeof(int));
    c->lines[CG_LINKS] = cg_check_alloc(c, model->link_count, sizeof(int));
    c->lines[CG_PATTERNS] = cg_check_alloc(c, model->pattern_count, sizeof(int));
    c->lines[CG_CURVES] = cg_check_alloc(c, model->curve_count, sizeof(int));
    c->position_lines = cg_check_alloc(c, model->node_count, sizeof(int));
    c->rule_lines = cg_check_alloc(c, model->rule_count, sizeof(int));
    cg_text text;
    if (c->status != CG_OK)
        return;
    if (!cg_text_decode(model->source, model->source_bytes, &text)) {
        c->status = cg_fail(c->err, CG_ERR_SYSTEM, "%s", text.failure);
        return;
    }
    read_lines(c, &text);
    cg_text_release(&text);
    for (const cg_notice *notice = model->notices; notice < model->notices + model->notice_count; notice++) {
        const cg_severity severity =
            strcmp(notice->code, "ignored_input") == 0 ? CG_SEVERITY_WARNING : CG_SEVERITY_NOTE;
        cg_check_add(c, (cg_check_finding){severity, notice->code, .line = notice->line}, "%s", notice->message);
    }
    find_unused(c);
}
