// A method's description as a JSON Schema, with one member to a line.
// NOLINTBEGIN(misc-no-recursion): as deep as the descriptions nest
#include "docs/generator/generator.h"

#include <stdlib.h>
#include <string.h>

static const char COMMON_DEFINITIONS[] =
    "{\"array\": {\"anyOf\": [{\"type\": \"array\"}, {\"$ref\": \"#/$defs/reference\"}]},"
    " \"file\": {\"anyOf\": [{\"type\": \"string\"}, {\"$ref\": \"#/$defs/reference\"}]},"
    " \"reference\": {\"description\": \"An array in the message's binary payload, or in shared memory\", \"type\": "
    "\"object\","
    "  \"properties\": {\"dtype\": {\"enum\": [\"f64\", \"f32\", \"i64\", \"i32\", \"u16\", \"u8\"]},"
    "   \"offset\": {\"type\": \"integer\"}, \"count\": {\"type\": \"integer\"},"
    "   \"memory\": {\"type\": \"integer\"},"
    "   \"shape\": {\"type\": \"array\", \"items\": {\"type\": \"integer\"}}},"
    "  \"required\": [\"dtype\", \"offset\", \"count\"]}}";

typedef struct context {
    cJSON *definitions;
    bool is_reply;
} context;

static cJSON *schema_of(const cg_member *member, const context *c);

static cJSON *split(const char *words)
{
    cJSON *list = cJSON_CreateArray();
    char *copy = strdup(words), *rest = copy;
    while (rest)
        cJSON_AddItemToArray(list, cJSON_CreateString(strsep(&rest, " ")));
    free(copy);
    return list;
}

static cJSON *with_text(const char *key, const char *text)
{
    cJSON *schema = cJSON_CreateObject();
    cJSON_AddStringToObject(schema, key, text);
    return schema;
}

static void append(cJSON *object, const char *list_name, cJSON *item)
{
    cJSON *list = cJSON_GetObjectItem(object, list_name);
    cJSON_AddItemToArray(list ? list : cJSON_AddArrayToObject(object, list_name), item);
}

static cJSON *exactly_one(const char *const names[2])
{
    cJSON *rule = cJSON_CreateObject();
    for (int i = 0; i < 2; i++) {
        cJSON *case_of_one = cJSON_CreateObject();
        append(case_of_one, "required", cJSON_CreateString(names[i]));
        append(rule, "oneOf", case_of_one);
    }
    return rule;
}

static void add_members(cJSON *object, const cg_member *members, bool may_lack, const context *c)
{
    for (const cg_member *member = members; member->name; member++) {
        if (member->shared) {
            add_members(object, member->shared, may_lack || member->name[0] == '?', c);
            continue;
        }
        cJSON *names = split(member->name);
        for (cJSON *name = names->child; name; name = name->next) {
            char *mark = strchr(name->valuestring, '?');
            if (mark)
                *mark = '\0';
            cJSON_AddItemToObject(cJSON_GetObjectItem(object, "properties"), name->valuestring, schema_of(member, c));
            if (c->is_reply ? !mark && !may_lack : member->is_required)
                append(object, "required", cJSON_CreateString(name->valuestring));
        }
        cJSON_Delete(names);
        if (member->or_else)
            append(object, "allOf", exactly_one((const char *[]){member->name, member->or_else}));
    }
}

// A later release may add to a reply, so only requests are closed to other names.
static cJSON *object_schema(const cg_member *members, const cg_member *others, const context *c)
{
    cJSON *schema = with_text("type", "object");
    if (members) {
        cJSON_AddObjectToObject(schema, "properties");
        add_members(schema, members, false, c);
    }
    if (others)
        cJSON_AddItemToObject(schema, "additionalProperties", schema_of(others, c));
    else if (!c->is_reply)
        cJSON_AddFalseToObject(schema, "additionalProperties");
    return schema;
}

static cJSON *bounded(cJSON *schema, const cg_member *member, const char *least, const char *most)
{
    if (cg_member_has_range(member)) {
        cJSON_AddNumberToObject(schema, least, member->least);
        cJSON_AddNumberToObject(schema, most, member->most);
    }
    return schema;
}

static cJSON *form_schema(const cg_member *member, unsigned form, const context *c)
{
    cJSON *schema = NULL;
    switch (form) {
    case CG_AS_BOOL:
        return with_text("type", "boolean");
    case CG_AS_WHOLE:
        return bounded(with_text("type", "integer"), member, "minimum", "maximum");
    case CG_AS_NUMBER:
        schema = cJSON_CreateObject();
        cJSON_AddItemToObject(schema, "type", c->is_reply ? split("number null") : cJSON_CreateString("number"));
        return bounded(schema, member, member->excludes_least ? "exclusiveMinimum" : "minimum", "maximum");
    case CG_AS_TEXT:
        return with_text("type", "string");
    case CG_AS_CHOICE:
        schema = cJSON_CreateObject();
        cJSON_AddItemToObject(schema, "enum", split(member->choices));
        return schema;
    case CG_AS_ARRAY:
        return with_text("$ref", "#/$defs/array");
    case CG_AS_FILE:
        return with_text("$ref", "#/$defs/file");
    case CG_AS_LIST:
        schema = with_text("type", "array");
        cJSON_AddItemToObject(schema, "items", schema_of(member->each, c));
        return bounded(schema, member, "minItems", "maxItems");
    case CG_AS_OBJECT:
        return object_schema(member->members, member->forms & CG_AS_LIST ? NULL : member->each, c);
    default:
        return with_text("type", "null");
    }
}

static cJSON *derived_schema(cg_derived which, const context *c)
{
    if (which != CG_DERIVED_SCENARIO)
        return schema_of(cg_derived_member(which), c);
    if (!cJSON_HasObjectItem(c->definitions, "scenario"))
        cJSON_AddItemToObject(c->definitions, "scenario", schema_of(cg_derived_member(which), c));
    return with_text("$ref", "#/$defs/scenario");
}

static cJSON *default_of(const cg_member *member)
{
    if (!(member->forms & CG_AS_CHOICE))
        return member->forms == CG_AS_BOOL ? cJSON_CreateBool(member->default_value != 0)
                                           : cJSON_CreateNumber(member->default_value);
    cJSON *choices = split(member->choices), *choice = cJSON_DetachItemFromArray(choices, (int)member->default_value);
    cJSON_Delete(choices);
    return choice;
}

static cJSON *schema_of(const cg_member *member, const context *c)
{
    cJSON *schema = NULL;
    if (member->derived) {
        schema = derived_schema(member->derived, c);
    } else if (__builtin_popcount(member->forms) == 1) {
        schema = form_schema(member, member->forms, c);
    } else {
        schema = cJSON_CreateObject();
        for (unsigned form = 1; form <= member->forms; form <<= 1)
            if (member->forms & form)
                append(schema, "anyOf", form_schema(member, form, c));
    }
    if (member->has_default)
        cJSON_AddItemToObject(schema, "default", default_of(member));
    if (member->meaning)
        cJSON_AddStringToObject(schema, "description", member->meaning);
    return schema;
}

// Only what holds "properties" is spread over lines.
static void print_json(FILE *file, const cJSON *json, int depth)
{
    char *text = cJSON_PrintUnformatted(json);
    const bool is_properties = json->string && strcmp(json->string, "properties") == 0;
    if (json->child && (is_properties || strstr(text, "\"properties\":"))) {
        fputc(text[0], file);
        for (const cJSON *item = json->child; item; item = item->next) {
            fprintf(file, "\n%*s", 2 * depth + 2, "");
            if (cJSON_IsObject(json))
                fprintf(file, "\"%s\": ", item->string);
            print_json(file, item, depth + 1);
            fputs(item->next ? "," : "", file);
        }
        fprintf(file, "\n%*s%c", 2 * depth, "", text[strlen(text) - 1]);
    } else {
        fputs(text, file);
    }
    free(text);
}

void cg_print_schema(FILE *file, const cg_method *method)
{
    const cg_method_spec *spec = method->spec;
    cJSON *schema = with_text("$schema", "https://json-schema.org/draft/2020-12/schema");
    cJSON_AddStringToObject(schema, "$comment", "Written by `make reference`. A param that is null counts as absent.");
    cJSON_AddStringToObject(schema, "title", method->name);
    cJSON_AddStringToObject(schema, "description", spec->summary);
    cJSON *definitions = cJSON_AddObjectToObject(schema, "$defs");
    const context request = {definitions, false}, reply = {definitions, true};
    cJSON_AddItemToObject(definitions, "params", object_schema(spec->params, NULL, &request));
    cJSON_AddItemToObject(definitions, "result", object_schema(spec->result, NULL, &reply));
    if (spec->chunk)
        cJSON_AddItemToObject(definitions, "chunk", object_schema(spec->chunk, NULL, &reply));

    char *text = cJSON_PrintUnformatted(definitions);
    cJSON *common = cJSON_Parse(COMMON_DEFINITIONS);
    for (const cJSON *item = common->child; item && strstr(text, "\"$ref\""); item = item->next)
        cJSON_AddItemToObject(definitions, item->string, cJSON_Duplicate(item, true));
    print_json(file, schema, 0);
    fputc('\n', file);
    free(text);
    cJSON_Delete(common);
    cJSON_Delete(schema);
}
// NOLINTEND(misc-no-recursion)
