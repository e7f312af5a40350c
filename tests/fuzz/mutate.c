#include "tests/fuzz/mutate.h"

#include "tests/fuzz/rig.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// The edges of the integer types, of the readers' ranges and of doubles.
static const char *const edges[] = {
    "0",     "-1",     "1",      "2",          "3",          "0.5",        "-0.5",        "17",
    "100",   "65536",  "1e6",    "1000000000", "2147483647", "2147483648", "-2147483649", "4294967296",
    "1e15",  "-1e15",  "1e-12",  "1e-6",       "1e19",       "1e308",      "-1e308",      "1e999",
    "1e154", "1e-160", "5e-324", "3600",       "-1000",      "0.001",      "999999999",   "9007199254740992"};
static const char *const oddities[] = {"null", "true", "false",  "[]",      "{}",
                                       "\"\"", "[[]]", "[null]", "\"all\"", "[{}]"};

static size_t draw(unsigned *seed, size_t count)
{
    return count ? (size_t)rand_r(seed) % count : 0;
}

#define ONE_OF(list, seed) (list)[draw(seed, sizeof(list) / sizeof *(list))]

typedef struct piece {
    size_t start, end;
} piece;

static bool ends_piece(uint8_t c, bool whole_line)
{
    return whole_line ? c == '\n' : isspace(c);
}

// A word, or a line with its ending.
static piece draw_piece(const uint8_t *data, size_t size, bool whole_line, unsigned *seed)
{
    size_t at = draw(seed, size);
    while (at < size && isspace(data[at]))
        at++;
    piece found = {at, at};
    while (found.start > 0 && !ends_piece(data[found.start - 1], whole_line))
        found.start--;
    while (found.end < size && !ends_piece(data[found.end], whole_line))
        found.end++;
    found.end += whole_line && found.end < size;
    return found;
}

static size_t replace(uint8_t *data, size_t size, size_t max_size, piece old, const void *text, size_t length)
{
    size_t new_size = size - (old.end - old.start) + length;
    if (new_size > max_size)
        return size;
    void *copy = memcpy(malloc(length + 1), text, length);
    memmove(data + old.start + length, data + old.end, size - old.end);
    memcpy(data + old.start, copy, length);
    free(copy);
    return new_size;
}

static size_t replace_number(uint8_t *data, size_t size, size_t max_size, unsigned *seed)
{
    enum { TRIES = 8 };
    piece word = draw_piece(data, size, false, seed);
    for (int i = 0; i < TRIES && !(word.end > word.start && isdigit(data[word.end - 1]) && !isalpha(data[word.start]));
         i++)
        word = draw_piece(data, size, false, seed);
    const char *edge = ONE_OF(edges, seed);
    return replace(data, size, max_size, word, edge, strlen(edge));
}

size_t mutate_words(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    bool whole_line = draw(&seed, 2);
    piece target = draw_piece(data, size, whole_line, &seed), source = draw_piece(data, size, whole_line, &seed);
    switch (draw(&seed, 10)) {
    case 0:
        return replace(data, size, max_size, target, "", 0);
    case 1:
        return replace(data, size, max_size, target, data + source.start, source.end - source.start);
    case 2:
        return replace(data, size, max_size, (piece){target.start, target.start}, data + target.start,
                       target.end - target.start);
    case 3:
    case 4:
    case 5:
        return LLVMFuzzerMutate(data, size, max_size);
    default:
        return replace_number(data, size, max_size, &seed);
    }
}

typedef struct place {
    cJSON *parent, *item;
} place;

// Walks down at random, and mostly to a leaf.
static place draw_place(const cJSON *json, unsigned *seed)
{
    place found = {NULL, (cJSON *)json};
    while (found.item->child && (!found.parent || draw(seed, 5) > 0))
        found = (place){found.item,
                        cJSON_GetArrayItem(found.item, (int)draw(seed, (size_t)cJSON_GetArraySize(found.item)))};
    return found;
}

// Takes `value`. In an object it replaces the member of that name.
static void put(cJSON *parent, const char *name, cJSON *value)
{
    if (!cJSON_IsObject(parent))
        cJSON_AddItemToArray(parent, value);
    else if (!cJSON_GetObjectItemCaseSensitive(parent, name))
        cJSON_AddItemToObject(parent, name, value);
    else
        cJSON_ReplaceItemInObjectCaseSensitive(parent, name, value);
}

static void overwrite(place at, cJSON *value)
{
    if (at.item->string)
        put(at.parent, at.item->string, value);
    else
        cJSON_ReplaceItemViaPointer(at.parent, at.item, value);
}

// Looks for a donor that stands under the same name, since it is then likely to be accepted.
static place draw_kin(const cJSON *donors, const char *name, bool as_parent, unsigned *seed)
{
    enum { TRIES = 200 };
    place found = draw_place(donors, seed);
    for (int i = 0; name && i < TRIES; i++) {
        const char *its_name = (as_parent ? found.parent : found.item)->string;
        if (its_name && strcmp(its_name, name) == 0)
            break;
        found = draw_place(donors, seed);
    }
    return found;
}

// A reference to the payload is refused unless its count is that of its shape.
static void fit_counts(cJSON *json)
{
    cJSON *shape = cJSON_GetObjectItem(json, "shape"), *count = cJSON_GetObjectItem(json, "count"), *item = NULL;
    double product = 1;
    cJSON_ArrayForEach (item, shape)
        product *= cJSON_IsRaw(item) ? strtod(item->valuestring, NULL) : item->valuedouble;
    if (shape && cJSON_IsNumber(count) && product >= 0)
        cJSON_SetNumberValue(count, product);
    cJSON_ArrayForEach (item, json)
        fit_counts(item);
}

void mutate_json(cJSON *json, const cJSON *donors, unsigned *seed)
{
    place at = draw_place(json, seed);
    if (!at.parent)
        return;
    size_t choice = draw(seed, 10);
    if (choice == 0) {
        cJSON_Delete(cJSON_DetachItemViaPointer(at.parent, at.item));
    } else if (choice == 1) {
        cJSON_AddItemToArray(at.parent, cJSON_Duplicate(at.item, true));
    } else if (choice == 2) {
        overwrite(at, cJSON_Parse(ONE_OF(oddities, seed)));
    } else if (choice <= 4) {
        const cJSON *donor = draw_kin(donors, at.parent->string, true, seed).item;
        put(at.parent, donor->string ? donor->string : "value", cJSON_Duplicate(donor, true));
    } else if (choice == 5 || !cJSON_IsNumber(at.item)) {
        overwrite(at, cJSON_Duplicate(draw_kin(donors, at.item->string, false, seed).item, true));
    } else if (choice == 6) {
        overwrite(at, cJSON_CreateNumber((double)draw(seed, 48)));
    } else {
        overwrite(at, cJSON_CreateRaw(ONE_OF(edges, seed)));
    }
    if (draw(seed, 8) > 0)
        fit_counts(json);
}
