#include "water/document/inp.h"

#include "water/document/sections.h"
#include "water/model/names.h"
#include "water/model/units.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef void step(cg_inp *in);

// Sections that are not listed hold nothing that cgd uses.
static step *const LINE_READERS[CG_INP_SECTION_COUNT] = {
    [CG_INP_TITLE] = cg_inp_read_title,      [CG_INP_OPTIONS] = cg_inp_read_option,
    [CG_INP_TIMES] = cg_inp_read_time,       [CG_INP_PATTERNS] = cg_inp_read_pattern,
    [CG_INP_CURVES] = cg_inp_read_curve,     [CG_INP_JUNCTIONS] = cg_inp_read_junction,
    [CG_INP_RESERVOIRS] = cg_inp_read_tank,  [CG_INP_TANKS] = cg_inp_read_tank,
    [CG_INP_PIPES] = cg_inp_read_pipe,       [CG_INP_PUMPS] = cg_inp_read_pump,
    [CG_INP_VALVES] = cg_inp_read_valve,     [CG_INP_DEMANDS] = cg_inp_read_demand,
    [CG_INP_EMITTERS] = cg_inp_read_emitter, [CG_INP_LEAKAGE] = cg_inp_read_leakage,
    [CG_INP_CONTROLS] = cg_inp_read_control, [CG_INP_RULES] = cg_inp_read_rule,
    [CG_INP_ENERGY] = cg_inp_read_energy,    [CG_INP_SOURCES] = cg_inp_read_source,
    [CG_INP_MIXING] = cg_inp_read_mixing,    [CG_INP_STATUS] = cg_inp_read_status,
    [CG_INP_QUALITY] = cg_inp_read_quality,  [CG_INP_REACTIONS] = cg_inp_read_reaction,
    [CG_INP_TAGS] = cg_inp_read_tag,         [CG_INP_COORDINATES] = cg_inp_read_coordinates,
    [CG_INP_VERTICES] = cg_inp_read_vertex,
};

static void read_block(cg_inp *in, const cg_inp_block *block)
{
    cg_lines lines = cg_lines_start(block->text.data, block->text.length);
    lines.number = block->header_line;
    in->block = block;
    while (cg_lines_next(&lines, &in->whole) && cg_inp_advance(in, in->whole.length)) {
        in->done_bytes += in->whole.length;
        in->line = lines.number;
        if (in->whole.length >= 3 && memcmp(in->whole.data, "\xEF\xBB\xBF", 3) == 0)
            in->whole = (cg_span){in->whole.data + 3, in->whole.length - 3};
        cg_inp_split(in, in->whole);
        if (in->field_count > 0)
            LINE_READERS[block->section](in);
    }
    in->whole.length = 0;
}

// Reads a range of sections in the order of the file, which gives EPANET's numbering, then runs `finish`.
static void read_stage(cg_inp *in, cg_inp_section first, cg_inp_section last, step *finish)
{
    cg_inp_block *blocks = in->blocks.items;
    for (int i = 0; i < in->blocks.count && in->status == CG_OK; i++) {
        if (first <= CG_INP_OPTIONS) {
            blocks[i].si = in->written.flow_code >= CG_LPS;
            blocks[i].headloss = in->model->options.headloss;
        }
        if (blocks[i].section >= first && blocks[i].section <= last)
            read_block(in, &blocks[i]);
    }
    if (finish && in->status == CG_OK)
        finish(in);
}

static void *allocate_array(cg_inp *in, int count, size_t item_bytes)
{
    in->model->size_bytes += (size_t)count * item_bytes;
    return cg_inp_allocate(in, count, item_bytes);
}

static void *allocate_named(cg_inp *in, cg_name_space space, int count, size_t item_bytes)
{
    void *items = allocate_array(in, count, item_bytes);
    if (cg_inp_reserve(in, cg_names_table_bytes(count)) &&
        !cg_names_open(in->model->names, space, items, item_bytes, count))
        cg_inp_out_of_memory(in);
    return items;
}

// A line defines at most one element, so the line counts bound every array.
static void allocate_elements(cg_inp *in)
{
    cg_model *model = in->model;
    const int *lines = in->line_counts;
    const int tanks = lines[CG_INP_RESERVOIRS] + lines[CG_INP_TANKS], nodes = lines[CG_INP_JUNCTIONS] + tanks;
    const int links = lines[CG_INP_PIPES] + lines[CG_INP_PUMPS] + lines[CG_INP_VALVES];
    model->nodes = allocate_named(in, CG_NODES, nodes, sizeof *model->nodes);
    model->links = allocate_named(in, CG_LINKS, links, sizeof *model->links);
    model->patterns = allocate_named(in, CG_PATTERNS, lines[CG_INP_PATTERNS], sizeof *model->patterns);
    model->curves = allocate_named(in, CG_CURVES, lines[CG_INP_CURVES], sizeof *model->curves);
    model->tanks = allocate_array(in, tanks, sizeof *model->tanks);
    model->pumps = allocate_array(in, lines[CG_INP_PUMPS], sizeof *model->pumps);
    model->controls = allocate_array(in, lines[CG_INP_CONTROLS], sizeof *model->controls);
    model->rules = allocate_array(in, lines[CG_INP_RULES], sizeof *model->rules);
    model->premises = allocate_array(in, lines[CG_INP_RULES], sizeof *model->premises);
    model->actions = allocate_array(in, lines[CG_INP_RULES], sizeof *model->actions);
    in->node_lines = cg_inp_allocate(in, nodes, sizeof *in->node_lines);
    in->link_lines = cg_inp_allocate(in, links, sizeof *in->link_lines);
    in->last_x = cg_inp_allocate(in, lines[CG_INP_CURVES], sizeof *in->last_x);
    in->demand_replaced = cg_inp_allocate(in, lines[CG_INP_JUNCTIONS], sizeof *in->demand_replaced);
    in->speeds_checked = cg_inp_allocate(in, lines[CG_INP_PATTERNS], sizeof *in->speeds_checked);
    in->heads_checked = cg_inp_allocate(in, lines[CG_INP_CURVES], sizeof *in->heads_checked);
    cg_inp_make_room(in, &in->curve_points, sizeof(cg_point), lines[CG_INP_CURVES]);
    cg_inp_make_room(in, &in->demands, sizeof(cg_demand), lines[CG_INP_JUNCTIONS] + lines[CG_INP_DEMANDS]);
    cg_inp_make_room(in, &in->vertices, sizeof(cg_point), lines[CG_INP_VERTICES]);
}

static void pack_elements(cg_inp *in)
{
    cg_model *model = in->model;
    int *end = model->link_ends = allocate_array(in, model->link_count, 2 * sizeof *end);
    model->elevation_ft = allocate_array(in, model->junction_count, sizeof *model->elevation_ft);
    if (in->status != CG_OK)
        return;
    for (const cg_link *link = model->links; link < model->links + model->link_count; link++) {
        *end++ = link->from;
        *end++ = link->to;
        model->pipe_count += link->type <= CG_PIPE;
    }
    for (int i = 0; i < model->junction_count; i++)
        model->elevation_ft[i] = model->nodes[i].elevation_ft;
}

static void read_sections(cg_inp *in)
{
    cg_inp_start_options(in);
    read_stage(in, CG_INP_PATTERNS, CG_INP_CURVES, cg_inp_finish_tables);
    read_stage(in, CG_INP_TITLE, CG_INP_OPTIONS, cg_inp_finish_options);
    read_stage(in, CG_INP_TIMES, CG_INP_TIMES, cg_inp_finish_times);
    read_stage(in, CG_INP_JUNCTIONS, CG_INP_JUNCTIONS, NULL);
    read_stage(in, CG_INP_RESERVOIRS, CG_INP_TANKS, cg_inp_find_trace_node);
    read_stage(in, CG_INP_PIPES, CG_INP_VALVES, cg_inp_check_connections);
    read_stage(in, CG_INP_DEMANDS, CG_INP_LEAKAGE, cg_inp_finish_demands);
    read_stage(in, CG_INP_CONTROLS, CG_INP_MIXING, cg_inp_finish_energy);
    // These follow EPANET's order only if nothing so far was out of order.
    read_stage(in, CG_INP_STATUS, CG_INP_QUALITY, cg_inp_finish_pipes);
    read_stage(in, CG_INP_REACTIONS, CG_INP_REACTIONS, cg_inp_finish_reactions);
    read_stage(in, CG_INP_TAGS, CG_INP_VERTICES, cg_inp_finish_vertices);
    if (in->status == CG_OK) {
        cg_inp_check_valves(in);
        cg_inp_check_encoding(in);
        pack_elements(in);
    }
}

static void keep_source(cg_inp *in, const void *bytes, size_t size_bytes)
{
    if (in->errors->total > 0 || !cg_inp_reserve(in, size_bytes))
        return;
    in->model->source = malloc(size_bytes);
    if (!in->model->source) {
        cg_inp_out_of_memory(in);
        return;
    }
    memcpy(in->model->source, bytes, size_bytes);
    in->model->source_bytes = size_bytes;
    in->model->size_bytes += size_bytes;
}

static void read_file(cg_inp *in, const void *bytes, size_t size_bytes)
{
    in->model = cg_inp_allocate(in, 0, sizeof *in->model);
    if (!in->model)
        return;
    in->model->names = cg_names_create();
    in->model->notices = allocate_array(in, CG_INP_MAX_NOTICES, sizeof *in->model->notices);
    if (!in->model->names)
        cg_inp_out_of_memory(in);
    else if (!cg_text_decode(bytes, size_bytes, &in->text))
        in->status = cg_fail(in->err, CG_ERR_SYSTEM, "%s", in->text.failure);
    else if (in->text.size_bytes > INT_MAX)
        in->status = cg_fail(in->err, CG_ERR_LIMIT, "a network file may hold at most 2 GiB of text");
    if (!cg_inp_reserve(in, in->text.owned ? in->text.size_bytes : 0))
        return;
    cg_inp_find_blocks(in);
    allocate_elements(in);
    read_sections(in);
    keep_source(in, bytes, size_bytes);
    in->model->size_bytes += sizeof *in->model + cg_names_size_bytes(in->model->names);
}

static void release(cg_inp *in)
{
    const cg_inp_list lists[] = {in->blocks, in->factors, in->curve_points, in->demands, in->vertices};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        free(lists[i].items);
        free(lists[i].owners);
    }
    free(in->node_lines);
    free(in->link_lines);
    free(in->last_x);
    free(in->demand_replaced);
    free(in->speeds_checked);
    free(in->heads_checked);
    cg_text_release(&in->text);
}

cg_status cg_inp_read(const void *bytes, size_t size_bytes, cg_task *task, cg_model **out, cg_inp_errors *errors,
                      cg_error *err)
{
    *out = NULL;
    errors->count = errors->total = 0;
    cg_inp in = {.task = task, .errors = errors, .err = err};
    read_file(&in, bytes, size_bytes);
    release(&in);
    if (errors->count > 0 && (in.status == CG_OK || in.status == CG_ERR_INPUT)) {
        in.status = CG_ERR_INPUT;
        *err = errors->list[0];
    }
    if (in.status == CG_OK)
        *out = in.model;
    else
        cg_model_destroy(in.model);
    return in.status;
}
