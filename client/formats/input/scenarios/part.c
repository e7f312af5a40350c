#include "client/formats/input/scenarios/scenario_reader.h"

#include <string.h>

size_t cg_part_count(const cg_part *part)
{
    return part->entries.size / sizeof(cg_part_entry);
}

int cg_part_line(const cg_part *part, size_t row)
{
    return (int)((const cg_part_entry *)part->entries.data)[row].line;
}

const char *cg_part_id(const cg_part *part, size_t row, bool *is_number)
{
    const char *id = part->ids.data + ((const cg_part_entry *)part->entries.data)[row].id_start;
    if (is_number)
        *is_number = id[0] == 'n';
    return id + 1;
}

void cg_part_free(cg_part *part)
{
    cg_writer_free(&part->list);
    cg_bytes_free(&part->ids);
    cg_bytes_free(&part->entries);
}

bool cg_part_from_ids(cg_part *part, const char *ids, size_t size_bytes)
{
    cg_part_free(part);
    if (size_bytes == 0 || ids[size_bytes - 1] != '\0')
        return false;
    cg_bytes_append(&part->ids, ids, size_bytes);
    for (size_t start = 0; start < size_bytes; start += strlen(ids + start) + 1) {
        if (!ids[start])
            return false;
        cg_bytes_append(&part->entries, &(cg_part_entry){.id_start = start}, sizeof(cg_part_entry));
    }
    return part->ids.status == CG_OK && part->entries.status == CG_OK;
}

static bool save_bytes(const cg_bytes *bytes, FILE *spool)
{
    return fwrite(&bytes->size, sizeof bytes->size, 1, spool) == 1 && fwrite(bytes->data, bytes->size, 1, spool) == 1;
}

static bool load_bytes(cg_bytes *bytes, FILE *spool)
{
    size_t size = 0;
    bytes->size = 0;
    if (fread(&size, sizeof size, 1, spool) != 1 || !cg_bytes_room(bytes, size))
        return false;
    bytes->size = size;
    return fread(bytes->data, size, 1, spool) == 1;
}

bool cg_part_save(const cg_part *part, FILE *spool)
{
    return save_bytes(&part->list.text, spool) && save_bytes(&part->ids, spool) && save_bytes(&part->entries, spool);
}

bool cg_part_load(cg_part *part, FILE *spool)
{
    return load_bytes(&part->list.text, spool) && load_bytes(&part->ids, spool) && load_bytes(&part->entries, spool);
}
