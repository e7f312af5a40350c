#include "proto/sensors/table.h"

#include <stdlib.h>
#include <string.h>

static size_t cost_bytes(const cg_impact_record *record)
{
    return record->word_count * sizeof(uint32_t) + (size_t)record->row_count * CG_CHOICE_ROW_BYTES +
           (size_t)CG_IMPACT_EVENTS * CG_CHOICE_EVENT_BYTES;
}

// Multiples of the golden ratio spread evenly over every stretch of blocks, and so over sources and start times. Block
// 0 is in every sample.
static bool is_sampled(const cg_impact_table *table, const cg_impact_record *record)
{
    const uint32_t fraction = record->block * 0x9E3779B9U;
    return (uint64_t)fraction << table->halvings <= UINT32_MAX;
}

static void halve(cg_impact_table *table)
{
    int kept_count = 0;
    table->halvings++;
    for (int i = 0; i < table->record_count; i++) {
        cg_impact_record *record = table->records[i];
        if (is_sampled(table, record)) {
            table->records[kept_count++] = record;
        } else {
            table->used_bytes -= cost_bytes(record);
            free(record);
        }
    }
    table->record_count = kept_count;
}

cg_status cg_impact_table_add(void *context, const cg_impact_record *record, cg_error *err)
{
    cg_impact_table *table = context;
    const size_t most_bytes = (size_t)table->problem->table_mib << 20,
                 block_count = (size_t)cg_sensor_block_count(table->problem);
    if (!table->records) {
        CG_TRY(cg_task_reserve(table->task, block_count * sizeof(void *), err));
        table->records = (cg_impact_record **)calloc(block_count, sizeof(void *));
    }
    while (table->used_bytes + cost_bytes(record) > most_bytes && table->record_count > 0 && is_sampled(table, record))
        halve(table);
    if (!is_sampled(table, record))
        return CG_OK;
    table->used_bytes += cost_bytes(record);
    if (table->used_bytes > table->reserved_bytes) {
        CG_TRY(cg_task_reserve(table->task, table->used_bytes - table->reserved_bytes, err));
        table->reserved_bytes = table->used_bytes;
    }
    cg_impact_record *copy = table->records ? malloc(record->word_count * sizeof(uint32_t)) : NULL;
    if (!copy)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the impacts of the events");
    table->records[table->record_count++] = memcpy(copy, record, record->word_count * sizeof(uint32_t));
    return CG_OK;
}

void cg_impact_table_release(cg_impact_table *table)
{
    for (int i = 0; i < table->record_count; i++)
        free(table->records[i]);
    free((void *)table->records);
    table->records = NULL;
    table->record_count = 0;
}
