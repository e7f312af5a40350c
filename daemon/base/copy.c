#include "base/copy.h"

#include <stdint.h>
#include <string.h>

enum { PIECE_BYTES = 64 << 10, LEAST_SHARED_BYTES = 8 * PIECE_BYTES, LINE_BYTES = 64 };

#ifdef __SSE2__
#include <emmintrin.h>

// An ordinary store first reads the line that it overwrites, which costs half as much traffic again.
static void copy_past_cache(char *to, const char *from, size_t size_bytes)
{
    const size_t unaligned_bytes = -(uintptr_t)to % LINE_BYTES;
    size_t done = unaligned_bytes < size_bytes ? unaligned_bytes : size_bytes;
    memcpy(to, from, done);
    for (const size_t end = size_bytes - (size_bytes - done) % LINE_BYTES; done < end; done += sizeof(__m128i))
        _mm_stream_si128((void *)(to + done), _mm_loadu_si128((const void *)(from + done)));
    memcpy(to + done, from + done, size_bytes - done);
    _mm_sfence(); // such stores are not ordered with the one that reports the piece as finished
}
#else
static void copy_past_cache(char *to, const char *from, size_t size_bytes)
{
    memcpy(to, from, size_bytes);
}
#endif

typedef struct copy {
    char *to;
    const char *from;
    size_t size_bytes;
} copy;

static void copy_piece(void *context, int piece)
{
    const copy *job = context;
    const size_t first = (size_t)piece * PIECE_BYTES, rest = job->size_bytes - first;
    copy_past_cache(job->to + first, job->from + first, rest < PIECE_BYTES ? rest : PIECE_BYTES);
}

void cg_copy_shared(cg_pool *pool, void *to, const void *from, size_t size_bytes)
{
    if (pool && size_bytes >= LEAST_SHARED_BYTES)
        cg_pool_run(pool, (int)((size_bytes - 1) / PIECE_BYTES + 1), copy_piece, &(copy){to, from, size_bytes});
    else
        memcpy(to, from, size_bytes);
}
