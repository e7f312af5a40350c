// A request is served by the dispatcher. An input is a line, and then its payload if it wants one of its own. The
// handles "network" and "matrix" stand for loaded models, and "simulation" for one of two scenarios. Its requests are
// served twice, so that the second meets the state that the first has left.
#include "methods/table.h"
#include "tests/fuzz/mutate.h"
#include "tests/fuzz/rig.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUEST(method, params) "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"" method "\",\"params\":{" params "}}"

// The seeds refer to these at the offsets 0, 64, 128 and 160.
static struct {
    double reals[8], extremes[8];
    int32_t indices[8];
    uint8_t pixels[8192]; // noise
} standard_payload = {.reals = {4, 1, 1, 3, 0, 1, 2, 0.5},
                      .extremes = {1, NAN, INFINITY, -1, 1e308, 5e-324, -INFINITY, 3e9},
                      .indices = {0, 2, 4, 0, 1, 0, 1, -1}};

static char *load_network, *open_simulation; // the requests
static cJSON *donors;                        // the params of every seed
static cJSON *end_state;                     // of the network

static char *read_seed(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", SEED_FOLDER, name);
    FILE *file = fopen(path, "re");
    char *text = NULL;
    size_t capacity = 0;
    REQUIRE(file && getdelim(&text, &capacity, '\0', file) > 0);
    fclose(file);
    return text;
}

static char *with_network(const char *request)
{
    cJSON *json = cJSON_Parse(request);
    char *inp = read_seed("parts.inp");
    cJSON_AddStringToObject(cJSON_GetObjectItem(json, "params"), "inp", inp);
    char *line = cJSON_PrintUnformatted(json);
    free(inp);
    cJSON_Delete(json);
    return line;
}

static cJSON *ask(cg_service *service, const char *line, const char *field)
{
    cJSON *reply = rig_serve(service, line, NULL, 0);
    cJSON *value = cJSON_DetachItemFromObject(cJSON_GetObjectItem(reply, "result"), field);
    cJSON_Delete(reply);
    return value;
}

static void read_donors(void)
{
    char *seeds = read_seed("requests.jsonl");
    for (const cg_method *method = cg_method_table; method->name; method++)
        if (!strstr(seeds, method->name))
            fprintf(stderr, "Not fuzzed: %s has no line in tests/fuzz/seeds/requests.jsonl\n", method->name);
    donors = cJSON_CreateArray();
    char *rest = seeds;
    for (char *line = NULL; (line = strsep(&rest, "\n")) && *line;) {
        cJSON *json = cJSON_Parse(line);
        REQUIRE(json);
        cJSON_AddItemToArray(donors, cJSON_DetachItemFromObject(json, "params"));
        cJSON_Delete(json);
    }
    free(seeds);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    unsigned seed = 1;
    for (size_t i = 0; i < sizeof standard_payload.pixels; i++)
        standard_payload.pixels[i] = (uint8_t)rand_r(&seed);
    read_donors();
    load_network = with_network(REQUEST("network.load", ""));
    open_simulation = with_network(REQUEST("simulation.open", "\"count\":2,\"report\":{\"fields\":\"all\"}"));
    char *solve = with_network(REQUEST("network.solve", "\"duration\":0,\"report\":{\"end_state\":true}"));
    cg_service *service = rig_open();
    for (int tries = 0; tries < 3 && !end_state; tries++) // a first, cold run may be cancelled
        end_state = ask(service, solve, "end_state");
    REQUIRE(end_state);
    rig_close(service);
    free(solve);
    return 0;
}

// Takes the line, and returns it with the stand-in replaced by the handle that `load` gives.
static char *fill_handle(cg_service *service, char *line, const char *stand_in, const char *load)
{
    char *at = strstr(line, stand_in);
    cJSON *handle = at ? ask(service, load, "handle") : NULL;
    if (!handle)
        return line;
    char *filled = NULL;
    REQUIRE(asprintf(&filled, "%.*s\"handle\":\"%s\"%s", (int)(at - line), line, handle->valuestring,
                     at + strlen(stand_in)) > 0);
    cJSON_Delete(handle);
    free(line);
    return filled;
}

static size_t line_size(const uint8_t *data, size_t size)
{
    const uint8_t *newline = memchr(data, '\n', size);
    return newline ? (size_t)(newline - data) : size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t length = line_size(data, size);
    cg_service *service = rig_open();
    char *line = strndup((const char *)data, length);
    line = fill_handle(service, line, "\"handle\":\"network\"", load_network);
    line = fill_handle(
        service, line, "\"handle\":\"matrix\"",
        REQUEST("matrix.load", "\"matrix\":{\"n\":2,\"indptr\":[0,2,5],\"indices\":[1,0,0,1,1],\"data\":[1,4,1,2,1]}"));
    const char *stepped = "\"handle\":\"simulation\"";
    const int repeats = strstr(line, stepped) ? 2 : 1;
    line = fill_handle(service, line, stepped, open_simulation);
    const bool has_payload = length + 1 < size;
    for (int i = 0; i < repeats; i++)
        cJSON_Delete(has_payload ? rig_serve(service, line, data + length + 1, size - length - 1)
                                 : rig_serve(service, line, &standard_payload, sizeof standard_payload));
    free(line);
    rig_close(service);
    return 0;
}

// A state has to fit its network, so the seeds hold a text in its place, which the first mutation fills in.
static void fill_state(cJSON *params)
{
    if (cJSON_IsString(cJSON_GetObjectItem(params, "start_state")))
        cJSON_ReplaceItemInObject(params, "start_state", cJSON_Duplicate(end_state, true));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    size_t length = line_size(data, size);
    cJSON *json = rand_r(&seed) % 6 ? cJSON_ParseWithLength((const char *)data, length) : NULL;
    cJSON *params = cJSON_GetObjectItem(json, "params");
    if (!cJSON_IsObject(params)) {
        cJSON_Delete(json);
        return LLVMFuzzerMutate(data, size, max_size);
    }
    fill_state(params);
    mutate_json(params, donors, &seed);
    char *line = cJSON_PrintUnformatted(json);
    size_t new_length = strlen(line), rest = size - length;
    if (new_length + rest <= max_size) {
        memmove(data + new_length, data + length, rest);
        memcpy(data, line, new_length);
        size = new_length + rest;
    }
    free(line);
    cJSON_Delete(json);
    return size;
}
