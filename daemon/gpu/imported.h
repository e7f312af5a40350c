// Device memory that another process owns and has exported as a descriptor, as CUDA's cuMemExportToShareableHandle
// does. Kernels read and write it in place. It outlives a lost context, and does not count against device_bytes.
#pragma once
#include "gpu/gpu.h"

typedef struct cg_imported cg_imported;

// Borrows the descriptor. Fails with CG_ERR_UNAVAILABLE where the driver has no way to share memory, and with
// CG_ERR_INPUT if it refuses this memory.
cg_status cg_imported_create(cg_gpu *gpu, int descriptor, size_t size_bytes, cg_imported **out, cg_error *err);
void cg_imported_destroy(cg_imported *imported); // from any thread, without waiting; accepts NULL
cg_gpu *cg_imported_gpu(const cg_imported *imported);

// Copies to and from the host, in slices of their own. A write has arrived when it returns. The pool may be NULL.
cg_status cg_imported_read(cg_imported *from, size_t offset_bytes, void *data, size_t size_bytes, cg_pool *pool,
                           cg_error *err);
cg_status cg_imported_write(cg_imported *to, size_t offset_bytes, const void *data, size_t size_bytes, cg_pool *pool,
                            cg_error *err);

// Binds a part, of at most half the largest storage block. A block must begin at a round place, so it may begin
// earlier: *skipped_bytes says by how much.
cg_status cg_gl_bind_imported(cg_gl *gl, int binding, cg_imported *imported, size_t offset_bytes, size_t size_bytes,
                              size_t *skipped_bytes, cg_error *err);
