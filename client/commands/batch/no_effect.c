#include "client/commands/batch/no_effect.h"
#include "client/cli/json.h"
#include "client/cli/output/summary.h"

#include <string.h>

enum { MESSAGE_BYTES = 1500 };

bool cg_no_effect_replaces(const cJSON *result, const cJSON *warning)
{
    const cJSON *tally = NULL;
    cJSON_ArrayForEach (tally, cg_json_at(result, "no_effect"))
        if (strstr(cg_member_string(warning, "message"), cg_member_string(tally, "finding")))
            return true;
    return false;
}

static void name_scenario(FILE *text, const cg_part *part, double row)
{
    if (!(row >= 0 && row < (double)cg_part_count(part))) // a damaged shard
        return;
    fprintf(text, "'%.60s'", cg_part_id(part, (size_t)row, NULL));
    if (cg_part_line(part, (size_t)row) > 0)
        fprintf(text, " (line %d)", cg_part_line(part, (size_t)row));
}

// The warning keeps the `opening` of its message, and how many scenarios that leaves `unnamed`.
static cJSON *begin_warning(cJSON *warnings, const cJSON *tally, const cg_part *part)
{
    char opening[MESSAGE_BYTES] = "";
    FILE *text = fmemopen(opening, sizeof opening - 1, "w");
    if (!text)
        return NULL;
    int named = 0;
    const cJSON *row = NULL;
    cJSON_ArrayForEach (row, cg_json_at(tally, "scenarios")) {
        fputs(named == 0 ? "scenario " : named == 1 ? "; likewise " : ", ", text);
        name_scenario(text, part, cJSON_GetNumberValue(row));
        if (named++ == 0)
            fprintf(text, " %s", cg_member_string(tally, "finding"));
    }
    fclose(text);
    cJSON *warning = cJSON_CreateObject();
    const bool is_whole = cJSON_AddItemToArray(warnings, warning) &&
                          cJSON_AddStringToObject(warning, "kind", cg_member_string(tally, "kind")) &&
                          cJSON_AddStringToObject(warning, "opening", opening) &&
                          cJSON_AddNumberToObject(warning, "unnamed", -named);
    return is_whole ? warning : NULL;
}

static cJSON *find_warning(const cJSON *warnings, const char *kind)
{
    cJSON *warning = NULL;
    cJSON_ArrayForEach (warning, warnings)
        if (cg_json_at(warning, "opening") && strcmp(cg_member_string(warning, "kind"), kind) == 0)
            return warning;
    return NULL;
}

static bool count_scenarios(cJSON *warning, double count)
{
    cJSON *unnamed = cJSON_GetObjectItemCaseSensitive(warning, "unnamed");
    char message[MESSAGE_BYTES + 80];
    const int size = snprintf(message, MESSAGE_BYTES, "%s", cg_member_string(warning, "opening"));
    unnamed->valuedouble += count;
    if (unnamed->valuedouble > 0)
        snprintf(message + size, sizeof message - (size_t)size, "; and so in %s more",
                 cg_count_text(unnamed->valuedouble).text);
    cJSON_DeleteItemFromObjectCaseSensitive(warning, "message");
    return cJSON_AddStringToObject(warning, "message", message) != NULL;
}

cg_status cg_no_effect_merge(cJSON *warnings, const cJSON *result, const cg_part *part, cg_error *err)
{
    const cJSON *tally = NULL;
    cJSON_ArrayForEach (tally, cg_json_at(result, "no_effect")) {
        cJSON *warning = find_warning(warnings, cg_member_string(tally, "kind"));
        if (!warning)
            warning = begin_warning(warnings, tally, part);
        if (!warning || !count_scenarios(warning, cg_member_number(tally, "count")))
            return cg_fail(err, CG_ERR_MEMORY, "no memory for the warnings");
    }
    return CG_OK;
}
