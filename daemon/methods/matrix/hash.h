// Keys for the cache from arrays of many megabytes.
#pragma once
#include "rpc/handles.h"

// As cg_model_key_extend, but in fixed pieces that the pool's threads share.
void cg_key_extend_shared(cg_key *key, cg_pool *pool, const void *data, size_t size_bytes);
