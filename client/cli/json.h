// Parsed replies: finding things in them, and writing them out again.
#pragma once
#include "proto/frame.h"
#include "proto/writer.h"

// What lies at a path of keys joined by dots; NULL if nothing does.
const cJSON *cg_json_at(const cJSON *json, const char *path);

// Writes a value with its numbers exact, which cJSON's printer does not, and its binary arrays in the writer's form.
void cg_write_json(cg_writer *writer, const char *key, const cJSON *json, cg_payload payload);

// Turns the object's members that are binary arrays into flat lists. Accepts NULL.
cg_status cg_json_expand(cJSON *object, cg_payload payload, cg_error *err);
