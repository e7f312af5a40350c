#include "water/document/writing/structure.h"
#include "water/document/writing/writing.h"

#include <string.h>

// The lines that are about one element. With a keyword, its ID is the second field.
static const struct {
    cg_inp_section section;
    cg_name_space space;
    const char *keyword;
    int range_fields; // a line with this many or more names a range, which needs neither of its ends
} MENTIONS[] = {
    {CG_INP_JUNCTIONS, CG_NODES, NULL, 0},   {CG_INP_RESERVOIRS, CG_NODES, NULL, 0},
    {CG_INP_TANKS, CG_NODES, NULL, 0},       {CG_INP_PIPES, CG_LINKS, NULL, 0},
    {CG_INP_PUMPS, CG_LINKS, NULL, 0},       {CG_INP_VALVES, CG_LINKS, NULL, 0},
    {CG_INP_DEMANDS, CG_NODES, NULL, 0},     {CG_INP_EMITTERS, CG_NODES, NULL, 0},
    {CG_INP_LEAKAGE, CG_LINKS, NULL, 0},     {CG_INP_ENERGY, CG_LINKS, "PUMP", 0},
    {CG_INP_SOURCES, CG_NODES, NULL, 0},     {CG_INP_MIXING, CG_NODES, NULL, 0},
    {CG_INP_STATUS, CG_LINKS, NULL, 3},      {CG_INP_QUALITY, CG_NODES, NULL, 3},
    {CG_INP_REACTIONS, CG_LINKS, "BULK", 4}, {CG_INP_REACTIONS, CG_LINKS, "WALL", 4},
    {CG_INP_REACTIONS, CG_NODES, "TANK", 4}, {CG_INP_TAGS, CG_NODES, "NODE", 0},
    {CG_INP_TAGS, CG_LINKS, "LINK", 0},      {CG_INP_COORDINATES, CG_NODES, NULL, 0},
    {CG_INP_VERTICES, CG_LINKS, NULL, 0},
};

typedef struct removal {
    cg_draft *draft;
    const cg_model *model;
    const cg_structure *structure;
} removal;

static bool names_removed(const removal *r, const cg_draft_line *line, int field, cg_name_space space)
{
    const int element = cg_draft_element(r->draft, line, field, r->model, space);
    return element != CG_NONE && r->structure->is_removed[space][element];
}

static void drop_mentions(const removal *r)
{
    const cg_inp *in = &r->draft->split;
    for (size_t i = 0; i < sizeof MENTIONS / sizeof *MENTIONS; i++) {
        const char *keyword = MENTIONS[i].keyword;
        CG_EACH_LINE(line, r->draft, MENTIONS[i].section)
        line->is_dropped |= names_removed(r, line, keyword ? 1 : 0, MENTIONS[i].space) &&
                            (!keyword || cg_inp_is(in, 0, keyword)) &&
                            (MENTIONS[i].range_fields == 0 || in->field_count < MENTIONS[i].range_fields);
    }
}

// The lists of [REPORT], and the nodes to which labels are anchored.
static void drop_from_lists(const removal *r)
{
    CG_EACH_LINE(line, r->draft, CG_INP_REPORT)
    {
        const cg_inp *in = cg_draft_split(r->draft, line);
        const int space = cg_inp_match(in, 0, CG_FIELDS("NODEs", "LINKs"));
        for (int field = in->field_count - 1; space != CG_NONE && field > 0; field--) {
            if (!names_removed(r, line, field, (cg_name_space)space))
                continue;
            line->is_dropped = in->field_count == 2;
            cg_draft_erase(r->draft, line, field, 1);
        }
    }
    CG_EACH_LINE(line, r->draft, CG_INP_LABELS)
    if (names_removed(r, line, 3, CG_NODES))
        cg_draft_erase(r->draft, line, 3, 1);
}

static void refuse_if_tested(const removal *r, const cg_rule *rule)
{
    const cg_model *model = r->model;
    bool survives = false;
    for (int a = rule->first_action; a < rule->first_action + rule->then_count; a++)
        survives |= !r->structure->is_removed[CG_LINKS][model->actions[a].link];
    for (int p = rule->first_premise; survives && p < rule->first_premise + rule->premise_count; p++) {
        const int element = model->premises[p].element;
        const bool is_link = model->premises[p].variable >= CG_LINK_FLOW;
        if (element != CG_NONE && r->structure->is_removed[is_link ? CG_LINKS : CG_NODES][element])
            cg_draft_refuse(r->draft, "'%.100s' cannot be removed, since rule '%.100s' tests it",
                            is_link ? model->links[element].id : model->nodes[element].id, rule->id);
    }
}

static void refuse_if_traced(const removal *r)
{
    const cg_quality_options *quality = &r->model->quality;
    if (quality->mode != CG_QUALITY_TRACE || !r->structure->is_removed[CG_NODES][quality->trace_node])
        return;
    const char *id = r->model->nodes[quality->trace_node].id;
    for (int i = 0; i < r->structure->line_count; i++) {
        const cg_new_line *line = &r->structure->lines[i];
        if (line->section >= CG_INP_JUNCTIONS && line->section <= CG_INP_TANKS && strcmp(line->fields[0], id) == 0)
            return; // it is replaced
    }
    cg_draft_refuse(r->draft,
                    "'%.100s' cannot be removed, since the file's QUALITY TRACE option names it; first save the file "
                    "with another trace_node or quality_type",
                    id);
}

static void drop_logic(const removal *r)
{
    int c = 0;
    CG_EACH_LINE(line, r->draft, CG_INP_CONTROLS)
    line->is_dropped = c < r->model->control_count && cg_structure_drops(r->structure, &r->model->controls[c++]);
    for (int i = 0; i < r->model->rule_count; i++)
        refuse_if_tested(r, &r->model->rules[i]);
    cg_drop_rule_actions(r->draft, r->model, r->structure->is_removed[CG_LINKS]);
}

static void add_lines(cg_draft *draft, const cg_structure *structure)
{
    for (int i = 0; i < structure->line_count && cg_draft_goes_on(draft); i++) {
        const cg_new_line *line = &structure->lines[i];
        const char *fields[CG_NEW_LINE_FIELDS + 1] = {0};
        for (int field = 0; field < CG_NEW_LINE_FIELDS && line->fields[field]; field++)
            fields[field] = cg_draft_id(draft, line->fields[field]);
        cg_draft_append(draft, line->section, cg_draft_row(draft, fields));
    }
}

cg_status cg_document_restructure(const cg_model *model, const cg_structure *structure, cg_task *task, cg_bytes *out,
                                  cg_error *err)
{
    cg_draft draft;
    cg_status status = cg_draft_open(&draft, (cg_span){model->source, model->source_bytes}, task, err);
    if (status == CG_OK) {
        const removal r = {&draft, model, structure};
        refuse_if_traced(&r);
        drop_mentions(&r);
        drop_from_lists(&r);
        drop_logic(&r);
        add_lines(&draft, structure);
        if (structure->tariff.count > 0)
            cg_write_tariff(&draft, model, &structure->tariff);
        status = cg_draft_finish(&draft, out);
    }
    cg_draft_release(&draft);
    return status;
}
