#include "proto/numpy.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

enum { NAME_BYTES = 64, PIECE_BYTES = 4 << 20, BEST_DEFLATION = 1032, MOST_MEMBERS = 1024 };

bool cg_is_npz(const void *file, size_t size)
{
    return size >= 4 && memcmp(file, "PK\3\4", 4) == 0;
}

static cg_status damaged(cg_error *err)
{
    return cg_fail(err, CG_ERR_INPUT, "the .npz archive is damaged or cut short");
}

// libzip reads the whole directory at once, beyond the reach of the task's limits, so its entries are counted first.
static cg_status check_member_count(const char *file, size_t size, cg_error *err)
{
    int count = 0;
    for (const char *at = file; (at = memmem(at, size - (size_t)(at - file), "PK\1\2", 4)); at++)
        if (++count > MOST_MEMBERS)
            return cg_fail(err, CG_ERR_INPUT, "the .npz archive has more than %d members", MOST_MEMBERS);
    return CG_OK;
}

// `to` has a byte to spare, since it is reading past the end that has the checksum tested.
static cg_status unpack(zip_t *zip, const zip_stat_t *member, unsigned char *to, cg_task *task, cg_error *err)
{
    zip_file_t *stream = zip_fopen_index(zip, member->index, 0);
    if (!stream)
        return damaged(err);
    cg_status status = CG_OK;
    size_t done = 0;
    for (zip_int64_t count = 1; count > 0 && status == CG_OK; status = cg_task_poll(task, 0, 1, err)) {
        const size_t left_bytes = member->size + 1 - done;
        count = zip_fread(stream, to + done, left_bytes < PIECE_BYTES ? left_bytes : PIECE_BYTES);
        done += count > 0 ? (size_t)count : 0;
    }
    const bool is_sound = zip_fclose(stream) == 0 && done == member->size;
    return status != CG_OK || is_sound ? status : damaged(err);
}

static cg_status read_member(zip_t *zip, size_t archive_bytes, const char *name, cg_task *task, cg_numpy_array *out,
                             cg_error *err)
{
    char file[NAME_BYTES];
    snprintf(file, sizeof file, "%s.npy", name ? name : "");
    const zip_int64_t index = name ? zip_name_locate(zip, file, 0) : zip_get_num_entries(zip, 0) == 1 ? 0 : -1;
    if (index < 0)
        return CG_OK;
    zip_stat_t member;
    if (zip_stat_index(zip, (zip_uint64_t)index, 0, &member) != 0 || member.size / BEST_DEFLATION > archive_bytes)
        return damaged(err);
    CG_TRY(cg_task_reserve(task, member.size, err));
    unsigned char *unpacked = malloc(member.size + 1);
    if (!unpacked)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to unpack the .npz archive");
    cg_status status = unpack(zip, &member, unpacked, task, err);
    if (status == CG_OK)
        status = cg_npy_read(unpacked, member.size, out, err);
    out->unpacked = unpacked;
    return status;
}

cg_status cg_npz_read(const void *file, size_t size, const char *name, cg_task *task, cg_numpy_array *out,
                      cg_error *err)
{
    *out = (cg_numpy_array){0};
    CG_TRY(check_member_count(file, size, err));
    zip_source_t *source = zip_source_buffer_create(file, size, false, NULL);
    zip_t *zip = source ? zip_open_from_source(source, ZIP_RDONLY, NULL) : NULL;
    if (!zip) {
        zip_source_free(source);
        return damaged(err);
    }
    const cg_status status = read_member(zip, size, name, task, out, err);
    zip_discard(zip);
    return status;
}
