#include "methods/scenario/structure.h"
#include "methods/network/params.h"
#include "methods/scenario/reader.h"
#include "proto/methods/edit.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_ID_BYTES = 31, NUMBER_BYTES = 32, FACTORS_PER_LINE = 6 };

// The fields of each kind's line, in order. A name in capitals is a keyword, which is written if the field after it is.
static const struct kind {
    const char *name;
    cg_inp_section section;
    cg_name_space space;
    const char *fields[CG_NEW_LINE_FIELDS];
} KINDS[] = {
    {"junctions", CG_INP_JUNCTIONS, CG_NODES, {"id", "elevation", "demand", "pattern"}},
    {"reservoirs", CG_INP_RESERVOIRS, CG_NODES, {"id", "head", "pattern"}},
    {"tanks",
     CG_INP_TANKS,
     CG_NODES,
     {"id", "elevation", "level", "min_level", "max_level", "tank_diameter", "diameter", "min_volume", "curve"}},
    {"pipes", CG_INP_PIPES, CG_LINKS, {"id", "from", "to", "length", "diameter", "roughness", "minor_loss", "status"}},
    {"pumps",
     CG_INP_PUMPS,
     CG_LINKS,
     {"id", "from", "to", "HEAD", "curve", "POWER", "power", "SPEED", "speed", "PATTERN", "schedule"}},
    {"valves", CG_INP_VALVES, CG_LINKS, {"id", "from", "to", "diameter", "type", "setting", "minor_loss", "curve"}},
};
static const struct kind GPV = {.fields = {"id", "from", "to", "diameter", "type", "curve", "minor_loss"}};

typedef struct reading {
    cg_call *call;
    const cg_model *model;
    cg_structure *structure;
    cg_new_line *lines;
    int capacity;
    char *texts; // room for numbers and words
    size_t texts_left;
} reading;

static const cJSON *given(const cJSON *object, const char *name)
{
    const cJSON *item = cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, name) : NULL;
    return cJSON_IsNull(item) ? NULL : item;
}

bool cg_structure_is_given(const cg_params *params, const cg_model *model)
{
    const cJSON *scenario = cg_params_get(params, "scenario"), *curves = given(scenario, "curves");
    bool has_new_curve = false;
    for (const cJSON *entry = cJSON_IsObject(curves) ? curves->child : NULL; entry; entry = entry->next)
        has_new_curve |= cg_model_find(model, CG_CURVES, entry->string) == CG_NONE;
    const bool may_use_it = given(scenario, "links") || given(scenario, "groups") ||
                            cg_params_get(params, "scenarios") || cg_params_get(params, "table");
    return given(scenario, "add") || given(scenario, "remove") || given(scenario, "tariff") ||
           (has_new_curve && may_use_it);
}

static cg_status add_line(reading *r, cg_new_line line, cg_error *err)
{
    if (r->structure->line_count == r->capacity) {
        cg_new_line *lines = cg_call_alloc(r->call, 2 * (size_t)r->capacity + 16, sizeof *lines, err);
        if (!lines)
            return err->status;
        if (r->capacity > 0)
            memcpy(lines, r->lines, (size_t)r->capacity * sizeof *lines);
        r->capacity = 2 * r->capacity + 16;
        r->structure->lines = r->lines = lines;
    }
    r->lines[r->structure->line_count++] = line;
    return cg_task_poll(&r->call->task, 0, 0, err);
}

static cg_status take_room(reading *r, char **out, cg_error *err)
{
    const size_t texts_per_block = 1024;
    if (r->texts_left == 0) {
        r->texts = cg_call_alloc(r->call, texts_per_block, NUMBER_BYTES, err);
        r->texts_left = texts_per_block;
    }
    if (!r->texts)
        return err->status;
    *out = r->texts + --r->texts_left * NUMBER_BYTES;
    return CG_OK;
}

static cg_status number_text(reading *r, double value, const char **out, cg_error *err)
{
    char *text = NULL;
    CG_TRY(take_room(r, &text, err));
    (void)snprintf(text, NUMBER_BYTES, "%.15g", value);
    *out = text;
    return CG_OK;
}

// A name that is new must suit EPANET. Any other must at least stay one field.
static cg_status check_name(const cg_params *params, const char *field, const char *name, bool is_new, cg_error *err)
{
    bool is_plain = name[0] != '\0' && name[0] != '[' && (!is_new || strlen(name) <= MAX_ID_BYTES);
    for (const char *at = name; *at; at++)
        is_plain &= ((unsigned char)*at > ' ' || (!is_new && (*at == ' ' || *at == '\t'))) && *at != ';' && *at != '"';
    if (is_plain)
        return CG_OK;
    return cg_params_fail(params, field, err,
                          "cannot be '%.60s': a name has 1 to %d bytes, no space, semicolon or double quote, and no "
                          "bracket at its start",
                          name, MAX_ID_BYTES);
}

static cg_status read_word(reading *r, const cg_params *element, const char *name, const char **out, cg_error *err)
{
    int choice = 0;
    char *word = NULL;
    CG_TRY(cg_params_one_of(element, name, &choice, err));
    CG_TRY(take_room(r, &word, err));
    const char *at = cg_member_find(element->members, name)->choices;
    for (; choice > 0; at++)
        choice -= *at == ' ';
    for (*out = word; *at && *at != ' '; at++)
        *word++ = (char)toupper(*at);
    *word = '\0';
    return CG_OK;
}

// *out is NULL for a field that is absent and has no default.
static cg_status read_field(reading *r, const cg_params *element, const char *name, const char **out, cg_error *err)
{
    const unsigned forms = cg_member_find(element->members, name)->forms;
    *out = NULL;
    if (forms == CG_AS_CHOICE)
        return read_word(r, element, name, out, err);
    if (forms == CG_AS_TEXT) {
        CG_TRY(cg_params_string(element, name, out, err));
        const bool is_new = strcmp(name, "id") == 0 || strcmp(name, "tag") == 0;
        return *out ? check_name(element, name, *out, is_new, err) : CG_OK;
    }
    double value = NAN;
    CG_TRY(cg_params_number(element, name, &value, err));
    return isnan(value) ? CG_OK : number_text(r, value, out, err);
}

static cg_status read_definition(reading *r, const cg_params *element, const struct kind *kind, cg_new_line *line,
                                 cg_error *err)
{
    const char *type = cJSON_GetStringValue(cg_params_get(element, "type"));
    const bool is_gpv = type && strcmp(type, "gpv") == 0;
    if (type)
        CG_TRY(cg_params_require(element, is_gpv ? "curve" : "setting", err));
    if (type && strcmp(type, "pcv") != 0 && cg_params_get(element, is_gpv ? "setting" : "curve"))
        return cg_params_fail(element, is_gpv ? "setting" : "curve", err, "does not suit a valve of this type");
    int count = 0;
    for (const char *const *name = is_gpv ? GPV.fields : kind->fields; *name; name++) {
        if (!isupper(**name))
            CG_TRY(read_field(r, element, *name, &line->fields[count], err));
        else if (cg_params_get(element, name[1]))
            line->fields[count] = *name;
        count += line->fields[count] != NULL;
    }
    return CG_OK;
}

static cg_status read_element(reading *r, const cg_params *element, const struct kind *kind, cg_error *err)
{
    cg_new_line line = {.section = kind->section};
    CG_TRY(read_definition(r, element, kind, &line, err));
    const char *id = line.fields[0], *tag = NULL, *x = NULL, *y = NULL;
    const int namesake = id ? cg_model_find(r->model, kind->space, id) : CG_NONE;
    if (namesake != CG_NONE && !r->structure->is_removed[kind->space][namesake])
        return cg_params_fail(element, "id", err, "is '%s', which the network has already", id);
    CG_TRY(add_line(r, line, err));
    CG_TRY(read_field(r, element, "tag", &tag, err));
    if (tag)
        CG_TRY(add_line(r, (cg_new_line){CG_INP_TAGS, {kind->space == CG_NODES ? "NODE" : "LINK", id, tag}}, err));
    if (kind->space != CG_NODES)
        return CG_OK;
    CG_TRY(read_field(r, element, "x", &x, err));
    CG_TRY(read_field(r, element, "y", &y, err));
    if (!x != !y)
        return cg_params_require(element, x ? "y" : "x", err);
    return x ? add_line(r, (cg_new_line){CG_INP_COORDINATES, {id, x, y}}, err) : CG_OK;
}

static cg_status read_elements(reading *r, const cg_params *add, const struct kind *kind, cg_error *err)
{
    const cJSON *list = cg_params_get(add, kind->name);
    if (list && !cJSON_IsArray(list))
        return cg_params_fail(add, kind->name, err, "must be a list of objects");
    int position = 0;
    for (const cJSON *object = list ? list->child : NULL; object; object = object->next) {
        char name[32];
        (void)snprintf(name, sizeof name, "%s[%d]", kind->name, position++);
        cg_params element;
        CG_TRY(cg_params_enter(add, name, object, &element, err));
        CG_TRY(read_element(r, &element, kind, err));
    }
    return CG_OK;
}

// A file may name a default pattern that it lacks, and defining it would change every demand that names none.
static cg_status check_not_default(const cg_model *model, const cg_params *map, const char *id, cg_error *err)
{
    const bool is_default = strcmp(id, model->default_pattern_id) == 0;
    for (int d = 0; is_default && d < model->demand_count; d++)
        if (model->demands[d].pattern == CG_NONE)
            return cg_params_fail(map, id, err,
                                  "has the name of the file's default pattern (the PATTERN option, or else 1), so "
                                  "every demand without a pattern would follow it; choose another name");
    return CG_OK;
}

// A pattern's factors or a curve's points.
static cg_status read_series(reading *r, const cg_params *map, const cJSON *entry, cg_name_space space, cg_error *err)
{
    const char *id = entry->string;
    cg_doubles numbers;
    CG_TRY(check_name(map, "ID", id, true, err));
    if (space == CG_PATTERNS)
        CG_TRY(check_not_default(r->model, map, id, err));
    CG_TRY(cg_entry_doubles(map, entry, &numbers, err));
    if (numbers.count == 0 || (space == CG_CURVES && (numbers.shape.rank != 2 || numbers.shape.size[1] != 2)))
        return cg_params_fail(map, id, err, "must be a list of %s", space == CG_CURVES ? "[x, y]" : "factors");
    const size_t width = space == CG_CURVES ? 2 : FACTORS_PER_LINE;
    for (size_t i = 0; i < numbers.count;) {
        cg_new_line line = {space == CG_CURVES ? CG_INP_CURVES : CG_INP_PATTERNS, {id}};
        for (size_t field = 1; field <= width && i < numbers.count; field++)
            CG_TRY(number_text(r, numbers.values[i++], &line.fields[field], err));
        CG_TRY(add_line(r, line, err));
    }
    return CG_OK;
}

// Those in the field `name` that the file lacks. With `must_be_new`, any other is refused.
static cg_status read_map(reading *r, const cg_params *params, const char *name, cg_name_space space, bool must_be_new,
                          cg_error *err)
{
    cg_params map;
    CG_TRY(cg_params_object(params, name, &map, err));
    for (const cJSON *entry = map.json ? map.json->child : NULL; entry; entry = entry->next) {
        if (cg_model_find(r->model, space, entry->string) == CG_NONE && !cJSON_IsNull(entry))
            CG_TRY(read_series(r, &map, entry, space, err));
        else if (must_be_new && !cJSON_IsNull(entry))
            return cg_params_fail(params, name, err, "names '%.100s', which the network has already", entry->string);
    }
    return CG_OK;
}

static cg_status read_removals(const reading *r, const cg_params *remove, cg_name_space space, cg_error *err)
{
    const char *name = space == CG_NODES ? "nodes" : "links";
    const size_t count = (size_t)(space == CG_NODES ? r->model->node_count : r->model->link_count);
    bool *is_removed = r->structure->is_removed[space] = cg_call_alloc(r->call, count, sizeof(bool), err);
    if (!is_removed)
        return err->status;
    memset(is_removed, 0, count * sizeof(bool));
    for (size_t k = 0; space == CG_LINKS && k < count; k++) {
        const bool *is_gone = r->structure->is_removed[CG_NODES];
        is_removed[k] = is_gone[r->model->links[k].from] || is_gone[r->model->links[k].to];
    }
    cg_elements listed = {0};
    if (cg_params_get(remove, name))
        CG_TRY(cg_network_elements_param(remove, name, r->model, space, &listed, err));
    for (int i = 0; i < listed.count; i++)
        is_removed[listed.index[i]] = true;
    return CG_OK;
}

cg_status cg_structure_param(const cg_params *params, const cg_model *model, cg_structure *out, cg_error *err)
{
    *out = (cg_structure){0};
    reading r = {.call = params->call, .model = model, .structure = out};
    cg_params scenario, add, remove;
    CG_TRY(cg_params_object(params, "scenario", &scenario, err));
    scenario.members = cg_structure_params;
    CG_TRY(cg_params_object(&scenario, "add", &add, err));
    CG_TRY(cg_params_object(&scenario, "remove", &remove, err));
    CG_TRY(cg_tariff_param(&scenario, &out->tariff, err));
    CG_TRY(read_removals(&r, &remove, CG_NODES, err));
    CG_TRY(read_removals(&r, &remove, CG_LINKS, err));
    for (size_t i = 0; i < sizeof KINDS / sizeof *KINDS; i++)
        CG_TRY(read_elements(&r, &add, &KINDS[i], err));
    CG_TRY(read_map(&r, &add, "patterns", CG_PATTERNS, true, err));
    CG_TRY(read_map(&r, &add, "curves", CG_CURVES, true, err));
    scenario.members = NULL;
    return read_map(&r, &scenario, "curves", CG_CURVES, false, err); // which a new pump may name
}
