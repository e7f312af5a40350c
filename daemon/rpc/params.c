#include "rpc/params.h"

#include "proto/gzip.h"
#include "rpc/job.h"
#include "rpc/shared_arrays.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { PATH_BYTES = sizeof((cg_params){0}).path, WORDS_BYTES = 400, MAX_NAMES = 128 };

static const char *join_path(const cg_params *params, const char *name, char path[PATH_BYTES])
{
    if (snprintf(path, PATH_BYTES, "%s%s%s", params->path, params->path[0] && name[0] != '[' ? "." : "", name) < 0)
        path[0] = '\0';
    return path;
}

// The position of `word` among the space-separated words, or -1.
static int find_word(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (int position = 0; *(words += strspn(words, " ")); position++) {
        size_t size = strcspn(words, " ");
        if (size == length && memcmp(words, word, size) == 0)
            return position;
        words += size;
    }
    return -1;
}

static const char *with_commas(const char *words, char text[WORDS_BYTES])
{
    size_t used = 0;
    for (words += strspn(words, " "); *words && used + 3 < WORDS_BYTES; words++) {
        if (*words == ' ')
            text[used++] = ',';
        text[used++] = *words;
    }
    text[used] = '\0';
    return text;
}

const cJSON *cg_params_get(const cg_params *params, const char *name)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(params->json, name);
    return cJSON_IsNull(item) ? NULL : item;
}

cg_status cg_params_fail(const cg_params *params, const char *name, cg_error *err, const char *format, ...)
{
    char text[sizeof err->message];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(text, sizeof text, format, args);
    va_end(args);
    char path[PATH_BYTES];
    join_path(params, name, path);
    return cg_fail_field(err, path, "%s %s", path, text);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the descriptions share rows
static void list_names(const cg_member *members, char text[WORDS_BYTES])
{
    for (const cg_member *member = members; member->name; member++) {
        const size_t used = strlen(text);
        if (member->shared)
            list_names(member->shared, text);
        else
            (void)snprintf(text + used, WORDS_BYTES - used, "%s%s", used ? ", " : "", member->name);
    }
}

// "a table" and "a handle", but "coefficients".
static bool takes_article(const char *noun)
{
    return noun[strlen(noun) - 1] != 's';
}

// NOLINTNEXTLINE(misc-no-recursion): likewise
static cg_status check_presence(const cg_params *params, const cg_member *members, cg_error *err)
{
    for (const cg_member *member = members; member->name; member++) {
        if (member->shared)
            CG_TRY(check_presence(params, member->shared, err));
        if (member->is_required)
            CG_TRY(cg_params_require(params, member->name, err));
        if (!member->or_else)
            continue;
        const bool has_this = cg_params_get(params, member->name), has_other = cg_params_get(params, member->or_else);
        if (has_this && has_other)
            return cg_params_fail(params, member->or_else, err, "cannot be given together with %s", member->name);
        if (!has_this && !has_other)
            return cg_params_fail(params, member->name, err, "is missing; give %s or %s%s", member->name,
                                  takes_article(member->or_else) ? "a " : "", member->or_else);
    }
    return CG_OK;
}

cg_status cg_params_check(const cg_params *params, cg_error *err)
{
    // The first unknown or repeated name ends the walk, so the description bounds its length.
    for (const cJSON *item = params->json ? params->json->child : NULL; item; item = item->next) {
        if (!cg_member_find(params->members, item->string)) {
            char known[WORDS_BYTES] = "";
            list_names(params->members, known);
            return cg_params_fail(params, item->string, err, "is an unknown field; the fields are %s", known);
        }
        if (cJSON_GetObjectItemCaseSensitive(params->json, item->string) != item)
            return cg_params_fail(params, item->string, err, "is given twice");
    }
    return check_presence(params, params->members, err);
}

cg_status cg_params_allow(const cg_params *params, const char *names, cg_error *err)
{
    bool seen[MAX_NAMES] = {false};
    for (const cJSON *item = params->json ? params->json->child : NULL; item; item = item->next) {
        int position = find_word(names, item->string);
        char known[WORDS_BYTES];
        if (position < 0 || position >= MAX_NAMES)
            return cg_params_fail(params, item->string, err, "is an unknown field; the fields are %s",
                                  with_commas(names, known));
        if (seen[position])
            return cg_params_fail(params, item->string, err, "is given twice");
        seen[position] = true;
    }
    return CG_OK;
}

cg_status cg_params_require(const cg_params *params, const char *name, cg_error *err)
{
    return cg_params_get(params, name) ? CG_OK : cg_params_fail(params, name, err, "is missing");
}

cg_status cg_params_bool(const cg_params *params, const char *name, bool *out, cg_error *err)
{
    const cJSON *item = cg_params_get(params, name);
    if (item && !cJSON_IsBool(item))
        return cg_params_fail(params, name, err, "must be true or false");
    const cg_member *member = item ? NULL : cg_member_find(params->members, name);
    if (item)
        *out = cJSON_IsTrue(item);
    else if (member && member->has_default)
        *out = member->default_value != 0;
    return CG_OK;
}

cg_status cg_params_string(const cg_params *params, const char *name, const char **out, cg_error *err)
{
    const cJSON *item = cg_params_get(params, name);
    if (item && !cJSON_IsString(item))
        return cg_params_fail(params, name, err, "must be a string");
    if (item)
        *out = item->valuestring;
    return CG_OK;
}

cg_status cg_params_choice(const cg_params *params, const char *name, const char *choices, int *out, cg_error *err)
{
    const cJSON *item = cg_params_get(params, name);
    if (!item)
        return CG_OK;
    char known[WORDS_BYTES];
    if (!cJSON_IsString(item))
        return cg_params_fail(params, name, err, "must be a string, one of %s", with_commas(choices, known));
    int position = find_word(choices, item->valuestring);
    if (position < 0)
        return cg_params_fail(params, name, err, "must be one of %s, not '%.40s'", with_commas(choices, known),
                              item->valuestring);
    *out = position;
    return CG_OK;
}

// The description of a field that is given. For one that is absent it is NULL, and *value becomes the default, if any.
static const cg_member *find_given(const cg_params *params, const char *name, const cJSON **item, double *value)
{
    const cg_member *member = cg_member_find(params->members, name);
    *item = cg_params_get(params, name);
    assert(member || !*item);
    if (!*item && member && member->has_default)
        *value = member->default_value;
    return *item ? member : NULL;
}

cg_status cg_params_whole(const cg_params *params, const char *name, int *out, cg_error *err)
{
    const cJSON *item = NULL;
    double value = *out;
    const cg_member *member = find_given(params, name, &item, &value);
    if (member) {
        value = cJSON_GetNumberValue(item);
        if (!(value >= member->least && value <= member->most) || value != floor(value))
            return cg_params_fail(params, name, err, "must be a whole number from %.0f to %.0f", member->least,
                                  member->most);
    }
    *out = (int)value;
    return CG_OK;
}

cg_status cg_params_number(const cg_params *params, const char *name, double *out, cg_error *err)
{
    const cJSON *item = NULL;
    const cg_member *member = find_given(params, name, &item, out);
    if (!member)
        return CG_OK;
    const double value = cJSON_GetNumberValue(item);
    if (!isfinite(value))
        return cg_params_fail(params, name, err, "must be a finite number");
    if (member->excludes_least && value <= member->least)
        return cg_params_fail(params, name, err, "must be more than %.15g", member->least);
    if (cg_member_has_range(member) && value < member->least)
        return cg_params_fail(params, name, err, "must be at least %.15g, not %.15g", member->least, value);
    if (cg_member_has_range(member) && value > member->most)
        return cg_params_fail(params, name, err, "must be at most %.15g, not %.15g", member->most, value);
    *out = value;
    return CG_OK;
}

cg_status cg_params_one_of(const cg_params *params, const char *name, int *out, cg_error *err)
{
    const cJSON *item = NULL;
    double position = *out;
    const cg_member *member = find_given(params, name, &item, &position);
    char known[WORDS_BYTES];
    if (member && !cJSON_IsString(item))
        return cg_params_fail(params, name, err, "must be a string, one of %s", with_commas(member->choices, known));
    if (member && (position = find_word(member->choices, item->valuestring)) < 0)
        return cg_params_fail(params, name, err, "must be one of %s, not '%.40s'", with_commas(member->choices, known),
                              item->valuestring);
    *out = (int)position;
    return CG_OK;
}

cg_status cg_params_some_of(const cg_params *params, const char *name, unsigned *out, cg_error *err)
{
    const cJSON *list = cg_params_get(params, name);
    if (!list)
        return CG_OK;
    const char *choices = cg_member_find(params->members, name)->each->choices;
    bool is_valid = cJSON_IsArray(list);
    for (const cJSON *item = list->child; item && is_valid; item = item->next) {
        const int position = cJSON_IsString(item) ? find_word(choices, item->valuestring) : -1;
        is_valid = position >= 0;
        *out |= is_valid ? 1U << position : 0;
    }
    char known[WORDS_BYTES];
    return is_valid ? CG_OK
                    : cg_params_fail(params, name, err, "must be a list drawn from %s", with_commas(choices, known));
}

// The members of the object `name`, or of an item of a list if it is written as "name[2]".
static const cg_member *members_within(const cg_params *params, const char *name)
{
    if (!params->members)
        return NULL;
    const char *index = strchr(name, '[');
    char list_name[PATH_BYTES];
    if (index)
        (void)snprintf(list_name, sizeof list_name, "%.*s", (int)(index - name), name);
    const cg_member *member = cg_member_find(params->members, index ? list_name : name);
    if (member && index)
        member = member->each;
    return member ? member->members : NULL;
}

cg_status cg_params_enter(const cg_params *params, const char *name, const cJSON *json, cg_params *out, cg_error *err)
{
    if (json && !cJSON_IsObject(json))
        return cg_params_fail(params, name, err, "must be an object");
    cg_params inner = {.call = params->call, .json = json, .members = members_within(params, name)};
    join_path(params, name, inner.path);
    *out = inner;
    return json && inner.members ? cg_params_check(out, err) : CG_OK;
}

cg_status cg_params_object(const cg_params *params, const char *name, cg_params *out, cg_error *err)
{
    return cg_params_enter(params, name, cg_params_get(params, name), out, err);
}

// What lies in shared memory is copied if it is on the card, or if it has the type `kept` and so would not be
// converted.
static cg_status open_array(const cg_params *params, const char *name, cg_dtype kept, cg_array *out, cg_error *err)
{
    cg_placed_array placed;
    CG_TRY(cg_params_placed_array(params, name, &placed, err));
    CG_TRY(cg_call_admit_array(params->call, &placed, err));
    if (placed.device || placed.array.dtype == kept)
        CG_TRY(cg_call_copy_array(params->call, &placed, err));
    *out = placed.array;
    return CG_OK;
}

// For CG_F64 or CG_I32.
static cg_status read_array(const cg_params *params, const char *name, cg_dtype dtype, cg_array *array,
                            const void **values, cg_error *err)
{
    CG_TRY(open_array(params, name, dtype, array, err));
    char path[PATH_BYTES];
    join_path(params, name, path);
    *values = cg_array_in_place(array, dtype);
    if (*values)
        return CG_OK;
    void *copy = cg_call_alloc(params->call, array->count, cg_dtype_bytes(dtype), err);
    if (!copy)
        return err->status;
    *values = copy;
    return dtype == CG_F64 ? cg_array_to_doubles(array, path, copy, err) : cg_array_to_ints(array, path, copy, err);
}

cg_status cg_params_doubles(const cg_params *params, const char *name, cg_doubles *out, cg_error *err)
{
    cg_array array = {0};
    const void *values = NULL;
    CG_TRY(read_array(params, name, CG_F64, &array, &values, err));
    *out = (cg_doubles){values, array.count, array.shape};
    return CG_OK;
}

cg_status cg_params_ints(const cg_params *params, const char *name, cg_ints *out, cg_error *err)
{
    cg_array array = {0};
    const void *values = NULL;
    CG_TRY(read_array(params, name, CG_I32, &array, &values, err));
    *out = (cg_ints){values, array.count, array.shape};
    return CG_OK;
}

cg_status cg_params_array(const cg_params *params, const char *name, cg_array *out, cg_error *err)
{
    return open_array(params, name, CG_DTYPE_COUNT, out, err);
}

cg_status cg_params_file(const cg_params *params, const char *name, cg_file *out, cg_error *err)
{
    CG_TRY(cg_params_require(params, name, err));
    const cJSON *json = cg_params_get(params, name);
    cg_array array = {0};
    if (cJSON_IsObject(json))
        CG_TRY(open_array(params, name, CG_U8, &array, err));
    char path[PATH_BYTES];
    return cg_file_open(json, &array, join_path(params, name, path), out, err);
}

cg_status cg_params_gunzip(const cg_params *params, const char *name, cg_file *file, cg_error *err)
{
    if (!cg_is_gzip(file->data, file->size))
        return CG_OK;
    // The size is known only afterwards, so the most that deflate can pack is claimed, as far as the budget allows,
    // and what was not needed is given back.
    enum { MAX_RATIO = 1032 };
    cg_job *job = cg_job_of(params->call);
    const cg_limits *limits = job->call.limits;
    size_t claimed = job->service->claimed_bytes;
    size_t share = (claimed < limits->memory_bytes ? limits->memory_bytes - claimed : 0) / 2 + 1;
    cg_bytes content = {.limit = share < limits->gunzip_bytes ? share : limits->gunzip_bytes};
    if (content.limit > file->size * MAX_RATIO)
        content.limit = file->size * MAX_RATIO;
    CG_TRY(cg_service_claim(job->service, content.limit, err));
    cg_status status = cg_gunzip(file->data, file->size, &content, err);
    cg_service_refund(job->service, content.limit - content.size);
    job->claimed_bytes += content.size;

    if (status == CG_ERR_LIMIT)
        cg_fail(err, status, "%s (%s)", err->message, content.limit == share ? "memory_bytes" : "gunzip_bytes");
    if (status != CG_OK) {
        join_path(params, name, err->field);
        cg_bytes_free(&content);
        return status;
    }
    *file = (cg_file){content.data, content.size};
    return cg_job_keep(job, content.data, err);
}
