#include "client/formats/npz.h"

#include <stdlib.h>
#include <zip.h>

enum { NAME_BYTES = 64, BLOCK_BYTES = 1 << 16 };

static bool add(zip_t *zip, const cg_named_array *entry)
{
    char *bytes = NULL, name[NAME_BYTES];
    size_t size_bytes = 0;
    FILE *memory = open_memstream(&bytes, &size_bytes);
    if (!memory)
        return false;
    cg_npy_write(memory, &entry->array);
    const bool is_whole = !ferror(memory) & (fclose(memory) == 0);
    zip_source_t *source = is_whole ? zip_source_buffer(zip, bytes, size_bytes, true) : NULL;
    if (!source) {
        free(bytes);
        return false;
    }
    snprintf(name, sizeof name, "%s.npy", entry->name);
    const zip_int64_t index = zip_file_add(zip, name, source, 0);
    if (index < 0)
        zip_source_free(source);
    return index >= 0 && zip_set_file_compression(zip, (zip_uint64_t)index, ZIP_CM_STORE, 0) == 0;
}

static bool copy_out(zip_source_t *archive, FILE *stream)
{
    char block[BLOCK_BYTES];
    zip_int64_t count = zip_source_open(archive);
    while (count >= 0 && (count = zip_source_read(archive, block, sizeof block)) > 0)
        fwrite(block, 1, (size_t)count, stream);
    return count == 0 && zip_source_close(archive) == 0;
}

cg_status cg_npz_write(FILE *stream, const cg_named_array *arrays, size_t count, cg_error *err)
{
    zip_source_t *archive = zip_source_buffer_create(NULL, 0, false, NULL);
    zip_t *zip = archive ? zip_open_from_source(archive, ZIP_TRUNCATE, NULL) : NULL;
    bool is_sound = zip != NULL;
    if (zip)
        zip_source_keep(archive);
    for (size_t i = 0; is_sound && i < count; i++)
        is_sound = add(zip, &arrays[i]);
    if (!(is_sound = is_sound && zip_close(zip) == 0))
        zip_discard(zip);
    is_sound = is_sound && copy_out(archive, stream);
    zip_source_free(archive);
    return is_sound ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory to write a .npz file");
}
