#include "client/formats/input/line_reader.h"
#include "client/cli/output/failure.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { BLOCK_BYTES = 1 << 18, MAX_HELD_BYTES = 1 << 30 };

cg_status cg_line_reader_open(cg_line_reader *reader, const char *path, cg_error *err)
{
    const bool standard = strcmp(path, "-") == 0;
    *reader = (cg_line_reader){.path = standard ? "stdin" : path, .raw.limit = MAX_HELD_BYTES};
    reader->file = standard ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rbe");
    return reader->file ? CG_OK : cg_fail_path(err, "read", reader->path);
}

void cg_line_reader_close(cg_line_reader *reader)
{
    if (reader->file)
        gzclose(reader->file);
    cg_text_release(&reader->text);
    cg_bytes_free(&reader->raw);
    *reader = (cg_line_reader){.path = reader->path};
}

cg_status cg_refuse_workbook(const char *start, size_t size_bytes, cg_error *err)
{
    if (size_bytes >= 4 && (memcmp(start, "PK\3\4", 4) == 0 || memcmp(start, "\xD0\xCF\x11\xE0", 4) == 0))
        return cg_fail(err, CG_ERR_INPUT,
                       "this is a workbook or a zip archive, not a text file; save the sheet as CSV");
    return CG_OK;
}

static cg_status read_block(cg_line_reader *reader, cg_error *err)
{
    char *room = cg_bytes_room(&reader->raw, BLOCK_BYTES);
    if (!room)
        return cg_fail_line(err, reader->number + 1, "the line is too long");
    int count = gzread(reader->file, room, BLOCK_BYTES), code = Z_OK;
    gzerror(reader->file, &code);
    if (code == Z_ERRNO)
        return cg_fail_path(err, "read", reader->path);
    if (count < 0 || code != Z_OK)
        return cg_fail(err, CG_ERR_INPUT, "the gzipped file is damaged or cut short");
    if (reader->number == 0 && reader->raw.size == 0)
        CG_TRY(cg_refuse_workbook(room, (size_t)count, err));
    // UTF-16 and UTF-32 cannot be cut at a byte that looks like a line's end, so such a file is taken whole.
    reader->is_wide |= reader->number == 0 && memchr(room, '\0', (size_t)count);
    reader->raw.size += (size_t)count;
    reader->has_ended = count < BLOCK_BYTES;
    return CG_OK;
}

// How much of `raw` is whole lines, judging by its last block. A CR near the end may yet be followed by its LF.
static size_t whole_lines_bytes(const cg_line_reader *reader)
{
    const cg_bytes *raw = &reader->raw;
    if (reader->has_ended || reader->is_wide)
        return reader->has_ended ? raw->size : 0;
    const char *block = raw->data + raw->size - BLOCK_BYTES, *last = memrchr(block, '\n', BLOCK_BYTES);
    if (!last)
        last = memrchr(block, '\r', BLOCK_BYTES - 2);
    return last ? (size_t)(last + 1 - raw->data) : 0;
}

static cg_status refuse_nul(const cg_line_reader *reader, cg_error *err)
{
    return cg_fail_line(err, reader->number, "this is not a text file; save a spreadsheet as CSV");
}

static cg_status refill(cg_line_reader *reader, cg_error *err)
{
    cg_bytes *raw = &reader->raw;
    cg_text_release(&reader->text);
    if (reader->taken_bytes > 0)
        memmove(raw->data, raw->data + reader->taken_bytes, raw->size -= reader->taken_bytes);
    do {
        CG_TRY(read_block(reader, err));
        reader->taken_bytes = whole_lines_bytes(reader);
    } while (reader->taken_bytes == 0 && !reader->has_ended);
    if (!cg_text_decode(raw->data, reader->taken_bytes, &reader->text))
        return cg_fail(err, CG_ERR_SYSTEM, "%s: %s", reader->path, reader->text.failure);
    reader->lines = cg_lines_start(reader->text.data, reader->text.size_bytes);
    reader->has_lines = true;
    return CG_OK;
}

cg_status cg_line_reader_next(cg_line_reader *reader, cg_span *line, cg_error *err)
{
    if (reader->has_met_nul)
        return refuse_nul(reader, err);
    while (!reader->has_lines || !cg_lines_next(&reader->lines, line)) {
        *line = (cg_span){0};
        if (reader->has_ended)
            return CG_OK;
        CG_TRY(refill(reader, err));
    }
    reader->number++;
    reader->has_met_nul = memchr(line->data, '\0', line->length) != NULL;
    return reader->has_met_nul ? refuse_nul(reader, err) : CG_OK;
}
