#include "tests/support/json.h"

#include <criterion/criterion.h>
#include <stdlib.h>

#include "tests/support/cleanup.h"

static void delete_json(void *json)
{
    cJSON_Delete(json);
}

const cJSON *test_parse(const char *text)
{
    cJSON *json = cJSON_ParseWithOpts(text, NULL, true);
    if (!json)
        cr_assert_fail("not JSON: %.900s", text);
    return test_defer(delete_json, json);
}

const char *test_print(const cJSON *json)
{
    return json ? test_defer(free, cJSON_PrintUnformatted(json)) : "nothing";
}

const char *test_quote(const char *text)
{
    return test_print(test_defer(delete_json, cJSON_CreateString(text)));
}

const cJSON *test_find(const cJSON *json, const char *path)
{
    while (json && *path) {
        const size_t length = strcspn(path, ".");
        if (cJSON_IsArray(json)) {
            json = cJSON_GetArrayItem(json, (int)strtol(path, NULL, 10));
        } else {
            char *key = strndup(path, length);
            json = cJSON_GetObjectItemCaseSensitive(json, key);
            free(key);
        }
        path += length + (path[length] == '.');
    }
    return json;
}

const cJSON *test_item(const cJSON *json, const char *path)
{
    const cJSON *item = test_find(json, path);
    if (!item)
        cr_assert_fail("no %s in %.900s", path, test_print(json));
    return item;
}

double test_number(const cJSON *json, const char *path)
{
    const cJSON *item = test_item(json, path);
    if (!cJSON_IsNumber(item))
        cr_assert_fail("%s is not a number: %.900s", path, test_print(item));
    return item->valuedouble;
}

const char *test_string(const cJSON *json, const char *path)
{
    const cJSON *item = test_item(json, path);
    if (!cJSON_IsString(item))
        cr_assert_fail("%s is not a string: %.900s", path, test_print(item));
    return item->valuestring;
}
