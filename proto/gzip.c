#include "proto/gzip.h"

#include <limits.h>

#define ZLIB_CONST
#include <zlib.h>

enum { BLOCK_BYTES = 64 << 10, GZIP_WINDOW = MAX_WBITS + 16 };

bool cg_is_gzip(const void *data, size_t size)
{
    const unsigned char *bytes = data;
    return size >= 2 && bytes[0] == 0x1F && bytes[1] == 0x8B;
}

static cg_status inflate_members(z_stream *stream, const unsigned char *end, cg_bytes *out, cg_error *err)
{
    unsigned char block[BLOCK_BYTES];
    for (;;) {
        size_t left = (size_t)(end - stream->next_in);
        stream->avail_in = left < UINT_MAX ? (uInt)left : UINT_MAX;
        stream->next_out = block;
        stream->avail_out = sizeof block;
        int code = inflate(stream, Z_NO_FLUSH);
        cg_bytes_append(out, block, sizeof block - stream->avail_out);

        if (out->status == CG_ERR_LIMIT)
            return cg_fail(err, CG_ERR_LIMIT, "the gzipped file expands past the limit of %zu bytes", out->limit);
        if (out->status != CG_OK || code == Z_MEM_ERROR)
            return cg_fail(err, CG_ERR_MEMORY, "no memory to expand the gzipped file");
        if (code == Z_BUF_ERROR)
            return cg_fail(err, CG_ERR_INPUT, "the gzipped file is cut short");
        if (code != Z_OK && code != Z_STREAM_END)
            return cg_fail(err, CG_ERR_INPUT, "the gzipped file is damaged: %s",
                           stream->msg ? stream->msg : "bad data");
        if (code == Z_STREAM_END) {
            // As gzip does, pass over padding after the last member.
            if (!cg_is_gzip(stream->next_in, (size_t)(end - stream->next_in)))
                return CG_OK;
            inflateReset(stream);
        }
    }
}

cg_status cg_gunzip(const void *data, size_t size, cg_bytes *out, cg_error *err)
{
    z_stream stream = {.next_in = data};
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to expand the gzipped file");
    cg_status status = inflate_members(&stream, (const unsigned char *)data + size, out, err);
    inflateEnd(&stream);
    return status;
}
