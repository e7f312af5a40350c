// How rows are dealt to shards: in order, in runs whose lengths differ by one at most.
#pragma once
#include <stddef.h>

enum { CG_MAX_SHARDS = 1000000 };

// The rows in the first `index` of `count` shards. Shard I has those from cg_shard_end(I - 1) up to cg_shard_end(I).
static inline size_t cg_shard_end(size_t row_count, int index, int count)
{
    return row_count * (size_t)index / (size_t)count;
}
