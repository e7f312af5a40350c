#include "proto/sensors/impacts.h"

#include <stdlib.h>
#include <string.h>

static size_t row_bytes(uint32_t detected)
{
    const size_t count = (size_t)__builtin_popcount(detected);
    return sizeof(cg_impact_row) + (count + (count + 1) / 2) * sizeof(uint32_t);
}

const cg_impact_row *cg_impact_next_row(const cg_impact_row *row)
{
    return (const cg_impact_row *)((const char *)row + row_bytes(row->detected));
}

void cg_impact_row_read(const cg_sensor_problem *problem, const cg_impact_row *row, cg_impacts *out)
{
    const float *volume = (const float *)(row + 1);
    const uint16_t *reading = (const uint16_t *)(volume + __builtin_popcount(row->detected));
    CG_FOR_EACH_BIT (event, row->detected) {
        const int64_t time_s = (int64_t)*reading++ * problem->reading_step_s;
        out->time_s[event] = time_s < problem->duration_s ? (int)time_s : problem->duration_s;
        out->volume[event] = *volume++;
    }
}

void cg_impact_row_savings(const cg_sensor_problem *problem, const cg_impact_record *record, const cg_impact_row *row,
                           float savings[CG_IMPACT_EVENTS])
{
    const float *volume = (const float *)(row + 1);
    const uint16_t *reading = (const uint16_t *)(volume + __builtin_popcount(row->detected));
    const float duration_s = (float)problem->duration_s, step_s = (float)problem->reading_step_s;
    CG_FOR_EACH_BIT (event, row->detected) {
        const float saving = problem->objective == CG_LEAST_TIME     ? duration_s - step_s * (float)*reading++
                             : problem->objective == CG_LEAST_VOLUME ? record->volume[event] - *volume++
                                                                     : 1;
        savings[event] = saving > 0 ? saving : 0;
    }
}

bool cg_impact_row_write(cg_bytes *record, int site, const int readings[CG_IMPACT_EVENTS], const float *volumes)
{
    int any = 0;
    for (int event = 0; event < CG_IMPACT_EVENTS; event++)
        any |= readings[event];
    if (!any)
        return false;
    uint32_t detected = 0;
    for (int event = 0; event < CG_IMPACT_EVENTS; event++)
        detected |= (uint32_t)(readings[event] != 0) << event;
    char *room = cg_bytes_room(record, row_bytes(detected));
    if (!room)
        return false;
    record->size += row_bytes(detected);
    cg_impact_row *row = memset(room, 0, row_bytes(detected));
    *row = (cg_impact_row){(uint32_t)site, detected};
    float *volume = (float *)(row + 1);
    uint16_t *reading = (uint16_t *)(volume + __builtin_popcount(detected));
    CG_FOR_EACH_BIT (event, detected) {
        *reading++ = (uint16_t)readings[event];
        *volume++ = volumes[(size_t)readings[event] * CG_IMPACT_EVENTS + event];
    }
    return true;
}

bool cg_impact_record_is_sound(const cg_sensor_problem *problem, const void *bytes, size_t size_bytes)
{
    const cg_impact_record *record = bytes;
    if (size_bytes < sizeof *record || record->word_count > size_bytes / sizeof(uint32_t) ||
        record->block >= (uint32_t)cg_sensor_block_count(problem))
        return false;
    const size_t end = record->word_count * sizeof(uint32_t);
    size_t at = sizeof *record;
    for (uint32_t i = 0; i < record->row_count; i++) {
        const cg_impact_row *row = at + sizeof *row <= end ? (const cg_impact_row *)((const char *)bytes + at) : NULL;
        if (!row || row->site >= (uint32_t)problem->site_count)
            return false;
        at += row_bytes(row->detected);
    }
    return at == end;
}

#define NUMBER(name, least)                             \
    {                                                   \
#name, offsetof(cg_sensor_problem, name), least \
    }
static const struct number {
    const char *name;
    size_t offset;
    int least;
} numbers[] = {NUMBER(start_count, 1), NUMBER(start_step_s, 1),   NUMBER(reading_step_s, 1),
               NUMBER(duration_s, 1),  NUMBER(existing_count, 0), NUMBER(count, 0),
               NUMBER(objective, 0),   NUMBER(table_mib, 1),      {0}};

static void write_ids(cg_writer *writer, const char *key, const char **ids, int count)
{
    cg_write_list(writer, key);
    for (int i = 0; i < count; i++)
        cg_write_string(writer, NULL, ids[i]);
    cg_write_end(writer);
}

void cg_sensor_problem_write(cg_writer *writer, const char *key, const cg_sensor_problem *problem)
{
    cg_write_object(writer, key);
    for (const struct number *number = numbers; number->name; number++)
        cg_write_int(writer, number->name, *(const int *)((const char *)problem + number->offset));
    write_ids(writer, "sources", problem->source_ids, problem->source_count);
    write_ids(writer, "sites", problem->site_ids, problem->site_count);
    cg_write_string(writer, "volume_unit", problem->volume_unit);
    cg_write_end(writer);
}

static bool read_ids(const cJSON *json, const char *key, const char ***ids, int *count)
{
    const cJSON *list = cJSON_GetObjectItemCaseSensitive(json, key);
    *ids = (const char **)calloc((size_t)cJSON_GetArraySize(list) + 1, sizeof **ids);
    for (const cJSON *id = *ids && list ? list->child : NULL; id && cJSON_IsString(id); id = id->next)
        (*ids)[(*count)++] = id->valuestring;
    return *count > 0;
}

bool cg_sensor_problem_read(const cJSON *json, cg_sensor_problem *p)
{
    *p =
        (cg_sensor_problem){.volume_unit = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(json, "volume_unit"))};
    for (const struct number *number = numbers; number->name; number++) {
        const double value = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(json, number->name));
        if (!(value >= number->least && value <= INT32_MAX))
            return false;
        *(int *)((char *)p + number->offset) = (int)value;
    }
    return p->volume_unit && read_ids(json, "sources", &p->source_ids, &p->source_count) &&
           read_ids(json, "sites", &p->site_ids, &p->site_count) &&
           p->start_count <= CG_MOST_EVENTS / p->source_count &&
           p->start_count - 1 <= p->duration_s / p->start_step_s && p->count <= p->site_count - p->existing_count &&
           p->objective <= CG_MOST_LIKELY;
}
