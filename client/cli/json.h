// Parsed replies: finding things in them, and writing them out again.
#pragma once
#include "proto/frame.h"
#include "proto/writer.h"

// What lies at a path of keys joined by dots; NULL if nothing does.
const cJSON *cg_json_at(const cJSON *json, const char *path);

// Writes a value with its numbers exact, which cJSON's printer does not, and its binary arrays in the writer's form.
void cg_write_json(cg_writer *writer, const char *key, const cJSON *json, cg_payload payload);

// Puts an item at that place in a list or an object, which takes it over. Returns false if the item is NULL.
// Debian 12's cJSON_InsertItemInArray refuses every place but the two ends.
bool cg_json_insert(cJSON *parent, int place, cJSON *item);

// Turns the object's members that are binary arrays into flat lists. Accepts NULL.
cg_status cg_json_expand(cJSON *object, cg_payload payload, cg_error *err);
