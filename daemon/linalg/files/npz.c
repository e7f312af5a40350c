// As much of the zip format as NumPy writes: members that are stored or deflated, listed in a directory at the end.
#include "linalg/files/numpy.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

enum { END_BYTES = 22, ENTRY_BYTES = 46, LOCAL_BYTES = 30, STORED = 0, PIECE_BYTES = 4 << 20, BEST_DEFLATION = 1032 };

typedef struct member {
    const unsigned char *data; // NULL if there is none
    size_t method, crc, packed_bytes, size_bytes;
} member;

bool cg_is_npz(const void *file, size_t size)
{
    return size >= 4 && memcmp(file, "PK\3\4", 4) == 0;
}

static size_t number_at(const unsigned char *at, size_t size_bytes)
{
    uint32_t number = 0;
    memcpy(&number, at, size_bytes);
    return number;
}

static cg_status damaged(cg_error *err)
{
    return cg_fail(err, CG_ERR_INPUT, "the .npz archive is damaged, cut short, or larger than 2 GiB");
}

static cg_status locate(const unsigned char *file, size_t size, const unsigned char *entry, member *out, cg_error *err)
{
    size_t at = number_at(entry + 42, 4);
    if (at + LOCAL_BYTES > size)
        return damaged(err);
    at += LOCAL_BYTES + number_at(file + at + 26, 2) + number_at(file + at + 28, 2);
    *out = (member){NULL, number_at(entry + 10, 2), number_at(entry + 16, 4), number_at(entry + 20, 4),
                    number_at(entry + 24, 4)};
    if (at + out->packed_bytes > size ||
        out->size_bytes > (out->method == STORED ? 1 : BEST_DEFLATION) * out->packed_bytes)
        return damaged(err);
    out->data = file + at;
    return CG_OK;
}

static cg_status find(const unsigned char *file, size_t size, const char *name, member *out, cg_error *err)
{
    size_t end = size;
    while (end >= END_BYTES && memcmp(file + end - END_BYTES, "PK\5\6", 4) != 0)
        end--;
    if (end < END_BYTES)
        return damaged(err);
    size_t count = number_at(file + end - END_BYTES + 10, 2), at = number_at(file + end - END_BYTES + 16, 4);
    for (size_t k = 0; k < count; k++) {
        if (at + ENTRY_BYTES > size || memcmp(file + at, "PK\1\2", 4) != 0)
            return damaged(err);
        const unsigned char *entry = file + at;
        size_t length = number_at(entry + 28, 2);
        at += ENTRY_BYTES + length + number_at(entry + 30, 2) + number_at(entry + 32, 2);
        if (at > size)
            return damaged(err);
        if (name ? length == strlen(name) + strlen(".npy") && memcmp(entry + ENTRY_BYTES, name, strlen(name)) == 0
                 : count == 1)
            return locate(file, size, entry, out, err);
    }
    return CG_OK;
}

static cg_status unpack(const member *from, unsigned char *to, cg_task *task, cg_error *err)
{
    z_stream stream = {.next_in = from->data, .avail_in = (uInt)from->packed_bytes};
    stream.next_out = to;
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to unpack the .npz archive");
    cg_status status = CG_OK;
    for (int outcome = Z_OK; outcome == Z_OK && status == CG_OK; status = cg_task_poll(task, 0, 1, err)) {
        size_t left_bytes = from->size_bytes - stream.total_out;
        stream.avail_out = (uInt)(left_bytes < PIECE_BYTES ? left_bytes : PIECE_BYTES);
        outcome = inflate(&stream, Z_NO_FLUSH);
    }
    inflateEnd(&stream);
    return status == CG_OK && stream.total_out != from->size_bytes ? damaged(err) : status;
}

cg_status cg_npz_read(const void *file, size_t size, const char *name, cg_task *task, cg_numpy_array *out,
                      cg_error *err)
{
    *out = (cg_numpy_array){0};
    member found = {0};
    CG_TRY(find(file, size, name, &found, err));
    if (!found.data)
        return CG_OK;
    if (found.method != STORED) {
        CG_TRY(cg_task_reserve(task, found.size_bytes, err));
        out->unpacked = malloc(found.size_bytes + 1);
        if (!out->unpacked)
            return cg_fail(err, CG_ERR_MEMORY, "no memory to unpack the .npz archive");
        CG_TRY(unpack(&found, out->unpacked, task, err));
        found.data = out->unpacked;
    }
    if (crc32_z(0, found.data, found.size_bytes) != found.crc)
        return damaged(err);
    unsigned char *unpacked = out->unpacked;
    cg_status status = cg_npy_read(found.data, found.size_bytes, out, err);
    out->unpacked = unpacked;
    return status;
}
