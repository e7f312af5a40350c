#include "proto/bytes.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 1000 };

void cg_bytes_borrow(cg_bytes *bytes, char *memory, size_t size_bytes)
{
    cg_bytes_free(bytes);
    bytes->data = memory;
    bytes->capacity = size_bytes;
    bytes->is_borrowed = true;
}

char *cg_bytes_room(cg_bytes *bytes, size_t count)
{
    if (bytes->is_borrowed && bytes->status == CG_OK && count <= bytes->capacity - bytes->size)
        return bytes->data + bytes->size;
    size_t limit = bytes->limit ? bytes->limit : SIZE_MAX / 4;
    if (bytes->status == CG_OK && (bytes->size > limit || count > limit - bytes->size))
        bytes->status = CG_ERR_LIMIT;
    if (bytes->status != CG_OK)
        return NULL;

    if (!bytes->data || count > bytes->capacity - bytes->size) {
        size_t capacity = bytes->capacity ? 2 * bytes->capacity : FIRST_CAPACITY;
        if (capacity < bytes->size + count) // with some to spare, or the next few bytes would move a large array
            capacity = bytes->size + count + count / 16;
        if (capacity > limit)
            capacity = limit;
        char *data = realloc(bytes->is_borrowed ? NULL : bytes->data, capacity);
        if (!data) {
            bytes->status = CG_ERR_MEMORY;
            return NULL;
        }
        if (bytes->is_borrowed && bytes->data)
            memcpy(data, bytes->data, bytes->size);
        bytes->is_borrowed = false;
        bytes->data = data;
        bytes->capacity = capacity;
    }
    return bytes->data + bytes->size;
}

void cg_bytes_append(cg_bytes *bytes, const void *data, size_t count)
{
    char *room = cg_bytes_room(bytes, count);
    if (!room || count == 0)
        return;
    memcpy(room, data, count);
    bytes->size += count;
}

void cg_bytes_free(cg_bytes *bytes)
{
    if (!bytes->is_borrowed)
        free(bytes->data);
    *bytes = (cg_bytes){.limit = bytes->limit};
}
