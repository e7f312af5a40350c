// Reading replies. A path is keys and indices joined by dots: "nodes.head.0.3", "error.data.line".
#pragma once
#include <cjson/cJSON.h>
#include <string.h>

const cJSON *test_parse(const char *text);
const char *test_print(const cJSON *json);

// `text` as a JSON string with its quotes, to put a file in a request.
const char *test_quote(const char *text);

const cJSON *test_find(const cJSON *json, const char *path); // NULL when there is nothing there
const cJSON *test_item(const cJSON *json, const char *path);
double test_number(const cJSON *json, const char *path);
const char *test_string(const cJSON *json, const char *path);

#define test_expect_contains(text, part) \
    cr_expect(strstr(text, part) != NULL, "expected \"%s\" in:\n%.900s", (const char *)(part), (const char *)(text))
