#include "client/cli/json.h"
#include "proto/array.h"

#include <stdlib.h>
#include <string.h>

const cJSON *cg_json_at(const cJSON *json, const char *path)
{
    while (json && *path) {
        size_t length = strcspn(path, ".");
        json = cJSON_IsObject(json) ? json->child : NULL;
        while (json && (strncmp(json->string, path, length) != 0 || json->string[length] != '\0'))
            json = json->next;
        path += length + (path[length] == '.');
    }
    return json;
}

static bool open_reference(const cJSON *json, cg_payload payload, cg_array *out)
{
    cg_error ignored;
    return cg_json_at(json, "dtype") && cg_array_open(json, payload, "", out, &ignored) == CG_OK &&
           (out->count == 0 || cg_array_in_place(out, out->dtype));
}

// The parser has bounded the depth of the recursion.
void cg_write_json(cg_writer *writer, const char *key, const cJSON *json, cg_payload payload)
{
    enum { MAX_DEPTH = 64 - CG_MAX_RANK }; // of a writer
    cg_array array;
    if (cJSON_IsString(json)) {
        cg_write_string(writer, key, json->valuestring);
    } else if (cJSON_IsNumber(json)) {
        cg_write_double(writer, key, json->valuedouble);
    } else if (cJSON_IsBool(json)) {
        cg_write_bool(writer, key, cJSON_IsTrue(json));
    } else if (cJSON_IsNull(json) || writer->depth >= MAX_DEPTH) {
        cg_write_null(writer, key);
    } else if (open_reference(json, payload, &array)) {
        cg_write_array(writer, key, array.dtype, array.data, array.shape);
    } else {
        (cJSON_IsArray(json) ? cg_write_list : cg_write_object)(writer, key);
        for (const cJSON *child = json->child; child; child = child->next)
            cg_write_json(writer, child->string, child, payload);
        cg_write_end(writer);
    }
}

static cJSON *list_of(const cg_array *array, cg_error *err)
{
    double *values = calloc(array->count + 1, sizeof *values);
    cJSON *list = NULL;
    if (values && cg_array_to_doubles(array, "", values, err) == CG_OK)
        list = cJSON_CreateDoubleArray(values, (int)array->count);
    free(values);
    return list;
}

cg_status cg_json_expand(cJSON *object, cg_payload payload, cg_error *err)
{
    for (cJSON *member = object ? object->child : NULL; member; member = member->next) {
        cg_array array;
        if (!open_reference(member, payload, &array))
            continue;
        cJSON *list = list_of(&array, err);
        if (!list)
            return cg_fail(err, CG_ERR_MEMORY, "no memory for the reply's '%s'", member->string);
        list->string = member->string;
        member->string = NULL;
        cJSON_ReplaceItemViaPointer(object, member, list);
        member = list;
    }
    return CG_OK;
}

bool cg_json_insert(cJSON *parent, int place, cJSON *item)
{
    if (!cJSON_AddItemToArray(parent, item))
        return false;
    for (cJSON *later = cJSON_GetArrayItem(parent, place), *next = NULL; later && later != item; later = next) {
        next = later->next;
        cJSON_AddItemToArray(parent, cJSON_DetachItemViaPointer(parent, later));
    }
    return true;
}
