// Loaded models (matrices, networks), as methods use them: found by content or by handle, shared between jobs, and
// kept until memory is short. A model that a call has found, stored or opened stays alive until its method returns.
// Several jobs may use it at once, so anything built later inside it needs its own lock.
//
//     cg_key key = cg_model_key(call, file.data, file.size);
//     void *model = cg_model_recall(call, &kind, key);
//     if (!model) {
//         CG_TRY(build(file, &model, &size_bytes, err));
//         CG_TRY(cg_model_store(call, &kind, key, &model, size_bytes, err));
//     }
#pragma once
#include "rpc/cache.h"
#include "rpc/call.h"

cg_key cg_model_key(const cg_call *call, const void *data, size_t size_bytes);
cg_key cg_model_key_extend(cg_key key, const void *data, size_t size_bytes); // for content in several parts

void *cg_model_recall(cg_call *call, const cg_cache_kind *kind, cg_key key); // NULL if it is not loaded

// Takes *model, even on failure. If another job stored the same content first, *model becomes that one.
// Waits a few seconds for room, if other jobs' models are in the way.
cg_status cg_model_store(cg_call *call, const cg_cache_kind *kind, cg_key key, void **model, size_t size_bytes,
                         cg_error *err);
void cg_model_grow(cg_call *call, const void *model, size_t extra_bytes); // after adding an analysis to it
void cg_model_mark_irreplaceable(cg_call *call, const void *model);       // see cg_cache_mark_irreplaceable

// The model behind the field "handle" of `params`. Fails if the handle is unknown or of another kind.
cg_status cg_model_open(const cg_params *params, const cg_cache_kind *kind, void **model, cg_error *err);

// Releases the handle that cg_model_open read there, as the method `release` would.
void cg_model_release(const cg_params *params);

// Makes a handle to a model of this call and writes it to the result as "handle".
cg_status cg_model_write_handle(cg_call *call, const void *model, cg_error *err);
