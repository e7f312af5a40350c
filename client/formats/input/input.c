#include "client/formats/input/input.h"

#include "client/cli/output/failure.h"
#include "proto/gzip.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

enum { READ_BYTES = 1 << 16 };

// An endless stream must end in an error before it takes the machine's memory.
static const size_t max_stream_bytes = UINT_MAX;

// Leaves the reason for a failure in errno.
static bool read_all(int descriptor, cg_bytes *content)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return false;
    if (S_ISREG(status.st_mode))
        cg_bytes_room(content, (size_t)status.st_size + READ_BYTES);
    else
        content->limit = max_stream_bytes;

    for (char *room; (room = cg_bytes_room(content, READ_BYTES));) {
        const ssize_t count = read(descriptor, room, content->capacity - content->size);
        if (count <= 0) {
            *room = '\0';
            return count == 0;
        }
        content->size += (size_t)count;
    }
    errno = content->status == CG_ERR_LIMIT ? EFBIG : ENOMEM;
    return false;
}

cg_status cg_input_read(cg_input *input, const char *path, cg_error *err)
{
    const bool standard = strcmp(path, "-") == 0;
    *input = (cg_input){.path = standard ? "stdin" : path};
    const int descriptor = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return cg_fail_path(err, "read", path);

    cg_bytes content = {0};
    const cg_status status = read_all(descriptor, &content) ? CG_OK : cg_fail_path(err, "read", input->path);
    if (!standard)
        close(descriptor);
    if (status != CG_OK)
        cg_bytes_free(&content);
    input->bytes = content.data;
    input->size_bytes = content.size;
    return status;
}

void cg_input_release(cg_input *input)
{
    free(input->bytes);
    *input = (cg_input){0};
}

static uInt zlib_size(size_t size)
{
    return size < UINT_MAX ? (uInt)size : UINT_MAX;
}

size_t cg_input_peek(const cg_input *input, char *start, size_t capacity)
{
    if (!cg_is_gzip(input->bytes, input->size_bytes)) {
        const size_t count = input->size_bytes < capacity ? input->size_bytes : capacity;
        memcpy(start, input->bytes, count);
        return count;
    }
    z_stream stream = {.next_in = (const Bytef *)input->bytes,
                       .avail_in = zlib_size(input->size_bytes),
                       .next_out = (Bytef *)start,
                       .avail_out = zlib_size(capacity)};
    const int gzip_window_bits = 16 + MAX_WBITS;
    if (inflateInit2(&stream, gzip_window_bits) != Z_OK)
        return 0;
    inflate(&stream, Z_SYNC_FLUSH); // damage is the daemon's to report
    inflateEnd(&stream);
    return stream.total_out;
}
