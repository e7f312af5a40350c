#include "client/cli/output/heading.h"

#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/formats/csv.h"
#include "proto/format.h"

#include <stdlib.h>
#include <string.h>

static const char *const scenario_keys[] = {"scenario_file", "scenario_id", "corrected"};
enum { KEY_COUNT = sizeof scenario_keys / sizeof *scenario_keys };

// Figures that cannot be trusted, then a network that fails its customers, then any other code, then mere notes.
static int gravity(const cJSON *warning)
{
    static const struct {
        const char *code;
        int gravity;
    } grades[] = {{"unbalanced", 5},   {"poor_fit", 4},          {"mass_imbalance", 4}, {"headloss_error", 4},
                  {"disconnected", 3}, {"negative_pressure", 2}, {"tank_empty", 1},     {"departure", -1},
                  {"encoding", -2},    {"retried", -2}};
    for (size_t i = 0; i < sizeof grades / sizeof *grades; i++)
        if (strcmp(grades[i].code, cg_member_string(warning, "code")) == 0)
            return grades[i].gravity;
    return 0;
}

// Warnings of equal gravity keep the daemon's order.
static void sort_warnings(cJSON *warnings)
{
    for (cJSON *warning = warnings->child, *next = NULL; warning; warning = next) {
        next = warning->next;
        const int own = gravity(warning);
        if (warning == warnings->child || gravity(warning->prev) >= own)
            continue;
        int place = 0;
        for (const cJSON *other = warnings->child; gravity(other) >= own; other = other->next)
            place++;
        cg_json_insert(warnings, place, cJSON_DetachItemViaPointer(warnings, warning));
    }
}

static void move_to_head(cJSON *object, const char *key)
{
    cg_json_insert(object, 0, cJSON_DetachItemFromObjectCaseSensitive(object, key));
}

static cg_status fail_for_memory(cg_error *err)
{
    return cg_fail(err, CG_ERR_MEMORY, "no memory to name the scenario");
}

cg_status cg_heading_copy(const cJSON *result, const cJSON *from, cg_error *err)
{
    cJSON *object = (cJSON *)result; // a reply owns its tree, but shows it as const
    cJSON *warnings = cJSON_GetObjectItemCaseSensitive(object, "warnings");
    if (warnings) {
        sort_warnings(warnings);
        move_to_head(object, "warnings");
    }
    for (int i = KEY_COUNT - 1; i >= 0; i--) {
        const cJSON *member = cg_json_at(from, scenario_keys[i]);
        if (!member)
            continue;
        cJSON_DeleteItemFromObjectCaseSensitive(object, scenario_keys[i]);
        if (!cJSON_AddItemToObjectCS(object, scenario_keys[i], cJSON_Duplicate(member, true)))
            return fail_for_memory(err);
        move_to_head(object, scenario_keys[i]);
    }
    return CG_OK;
}

cg_status cg_heading_add(const cJSON *result, const cg_arguments *arguments, const cJSON *scenario, cg_error *err)
{
    const char *path = cg_option_text(arguments, "scenario"), *id = cg_member_string(scenario, "id");
    char number[CG_NUMBER_BYTES];
    if (cJSON_IsNumber(cg_json_at(scenario, "id"))) {
        cg_format_double(cg_member_number(scenario, "id"), number);
        id = number;
    }
    // Outputs get passed on, so the folder stays out of them.
    const char *file = path && strcmp(path, "-") != 0 ? basename(path) : "stdin";
    cJSON *heading = cJSON_CreateObject();
    const bool is_made = heading && (!path || cJSON_AddStringToObject(heading, "scenario_file", file)) &&
                         (!*id || cJSON_AddStringToObject(heading, "scenario_id", id)) &&
                         (!cg_option_given(arguments, "corrected") || cJSON_AddTrueToObject(heading, "corrected"));
    const cg_status status = is_made ? cg_heading_copy(result, heading, err) : fail_for_memory(err);
    cJSON_Delete(heading);
    return status;
}

void cg_heading_write(cg_writer *writer, const cJSON *result)
{
    for (int i = 0; i < KEY_COUNT; i++) {
        const cJSON *member = cg_json_at(result, scenario_keys[i]);
        if (member)
            cg_write_json(writer, scenario_keys[i], member, (cg_payload){0});
    }
}

cg_heading_text cg_heading_scenario(const cJSON *result)
{
    const char *file = cg_member_string(result, "scenario_file"), *id = cg_member_string(result, "scenario_id");
    cg_heading_text name;
    const int length = *id ? snprintf(name.text, sizeof name.text, "%.150s (%.200s)", id, file)
                           : snprintf(name.text, sizeof name.text, "%.200s", file);
    if (cJSON_IsTrue(cg_json_at(result, "corrected")))
        snprintf(name.text + length, sizeof name.text - (size_t)length, "%s, with EPANET's faults corrected",
                 length > 0 ? "" : "the file");
    return name;
}

cg_heading_text cg_heading_warning_codes(const cJSON *result)
{
    cg_heading_text codes = {""};
    const cJSON *warnings = cg_json_at(result, "warnings"), *warning = NULL;
    cJSON_ArrayForEach (warning, warnings) {
        const char *code = cg_member_string(warning, "code");
        const cJSON *first = warnings->child;
        while (first != warning && strcmp(cg_member_string(first, "code"), code) != 0)
            first = first->next;
        const size_t length = strlen(codes.text);
        if (first == warning)
            snprintf(codes.text + length, sizeof codes.text - length, "%s%s", length > 0 ? " " : "", code);
    }
    return codes;
}

void cg_heading_write_csv(FILE *stream, const cJSON *result, bool is_header)
{
    for (int i = 0; i < KEY_COUNT; i++) {
        const cJSON *member = cg_json_at(result, scenario_keys[i]);
        if (!cJSON_IsString(member) && !cJSON_IsTrue(member))
            continue;
        const char *value = cJSON_IsString(member) ? member->valuestring : "true";
        fputc(',', stream);
        cg_csv_write_text(stream, is_header ? scenario_keys[i] : value);
    }
    const cg_heading_text codes = cg_heading_warning_codes(result);
    if (!*codes.text)
        return;
    fputc(',', stream);
    cg_csv_write_text(stream, is_header ? "warnings" : codes.text);
}

char *cg_heading_csv_cells(const cJSON *result)
{
    char *cells = NULL;
    size_t size_bytes = 0;
    FILE *memory = open_memstream(&cells, &size_bytes);
    if (!memory)
        return NULL;
    cg_heading_write_csv(memory, result, false);
    if (fclose(memory) == 0)
        return cells;
    free(cells);
    return NULL;
}
