#include "methods/matrix/hash.h"

enum { PIECES = 32, LEAST_SHARED_BYTES = 1 << 20 };

typedef struct hashing {
    const char *data;
    size_t size_bytes;
    cg_key keys[PIECES];
} hashing;

static void hash_piece(void *context, int piece)
{
    hashing *job = context;
    size_t first = job->size_bytes * (size_t)piece / PIECES, end = job->size_bytes * (size_t)(piece + 1) / PIECES;
    job->keys[piece] = cg_model_key_extend(job->keys[piece], job->data + first, end - first);
}

void cg_key_extend_shared(cg_key *key, cg_pool *pool, const void *data, size_t size_bytes)
{
    if (size_bytes < LEAST_SHARED_BYTES) {
        *key = cg_model_key_extend(*key, data, size_bytes);
        return;
    }
    hashing job = {.data = data, .size_bytes = size_bytes};
    for (int piece = 0; piece < PIECES; piece++)
        job.keys[piece] = *key;
    cg_pool_run(pool, PIECES, hash_piece, &job);
    *key = cg_model_key_extend(cg_model_key_extend(*key, &size_bytes, sizeof size_bytes), job.keys, sizeof job.keys);
}
