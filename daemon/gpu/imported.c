#include "gpu/imported.h"

#include "gpu/context.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { BLOCK_ALIGNMENT_BYTES = 256, SLICE_BYTES = 128 << 20, NVIDIA_MAJOR = 195 };

struct cg_imported {
    cg_gpu *gpu;
    int descriptor; // kept to import it again into a new context
    size_t size_bytes;
    cg_buffer *buffer; // the context's thread alone changes it
};

static bool import_into(cg_buffer *buffer, int descriptor)
{
    const int given = fcntl(descriptor, F_DUPFD_CLOEXEC, 0); // an import that succeeds takes it
    if (given < 0)
        return false;
    glCreateMemoryObjectsEXT(1, &buffer->memory_object);
    glImportMemoryFdEXT(buffer->memory_object, buffer->size_bytes, GL_HANDLE_TYPE_OPAQUE_FD_EXT, given);
    if (glGetError() != GL_NO_ERROR) {
        close(given);
        return false;
    }
    glCreateBuffers(1, &buffer->name);
    glNamedBufferStorageMemEXT(buffer->name, (GLsizeiptr)buffer->size_bytes, buffer->memory_object, 0);
    return glGetError() == GL_NO_ERROR;
}

// The buffer is pinned, so that it goes only with the context, and has no capacity, so that the pool never lends it.
static cg_status ensure_buffer(cg_gl *gl, void *context, cg_error *err)
{
    cg_imported *imported = context;
    if (imported->buffer && imported->buffer->generation == gl->generation)
        return CG_OK;
    if (gl->device.software || !GLEW_EXT_memory_object_fd)
        return cg_fail(err, CG_ERR_UNAVAILABLE, "the driver of %s cannot share memory with CUDA", gl->device.name);
    struct stat identity;
    if (fstat(imported->descriptor, &identity) != 0 || !S_ISCHR(identity.st_mode) ||
        major(identity.st_rdev) != NVIDIA_MAJOR)
        return cg_fail(err, CG_ERR_INPUT, "the descriptor is not one that CUDA has exported");
    cg_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to import a buffer");
    *buffer = (cg_buffer){.size_bytes = imported->size_bytes, .generation = gl->generation, .is_pinned = true};
    LIST_INSERT_HEAD(&gl->pool.allocated, buffer, link);
    cg_gl_note_error(gl, glGetError());
    if (!import_into(buffer, imported->descriptor)) {
        cg_buffers_put(gl, buffer);
        return cg_fail(err, CG_ERR_INPUT, "%s refused the memory: it must be on that card, and of the size given",
                       gl->device.name);
    }
    cg_gpu_release(imported->gpu, imported->buffer);
    imported->buffer = buffer;
    return CG_OK;
}

cg_status cg_imported_create(cg_gpu *gpu, int descriptor, size_t size_bytes, cg_imported **out, cg_error *err)
{
    *out = NULL;
    cg_imported *imported = malloc(sizeof *imported);
    if (!imported)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to import a buffer");
    *imported = (cg_imported){gpu, fcntl(descriptor, F_DUPFD_CLOEXEC, 0), size_bytes, NULL};
    const cg_status status = imported->descriptor >= 0
                                 ? cg_gpu_run(gpu, ensure_buffer, imported, err)
                                 : cg_fail(err, CG_ERR_SYSTEM, "the daemon may open no more descriptors");
    if (status == CG_OK)
        *out = imported;
    else
        cg_imported_destroy(imported);
    return status;
}

void cg_imported_destroy(cg_imported *imported)
{
    if (!imported)
        return;
    cg_gpu_release(imported->gpu, imported->buffer);
    if (imported->descriptor >= 0)
        close(imported->descriptor);
    free(imported);
}

cg_gpu *cg_imported_gpu(const cg_imported *imported)
{
    return imported->gpu;
}

typedef struct transfer {
    cg_imported *imported;
    cg_pool *pool;
    size_t offset_bytes, size_bytes, done_bytes;
    char *to;         // on the host, for a read
    const char *from; // for a write
} transfer;

static cg_status transfer_some(cg_gl *gl, void *context, cg_error *err)
{
    transfer *t = context;
    CG_TRY(ensure_buffer(gl, t->imported, err));
    const size_t at = t->done_bytes, size_bytes = t->size_bytes - at < SLICE_BYTES ? t->size_bytes - at : SLICE_BYTES;
    if (t->from) {
        cg_gl_upload_shared(gl, t->pool, t->imported->buffer, t->offset_bytes + at, t->from + at, size_bytes);
        glFinish();
    } else {
        cg_gl_download_shared(gl, t->pool, t->imported->buffer, t->offset_bytes + at, t->to + at, size_bytes);
    }
    t->done_bytes += size_bytes;
    return CG_OK;
}

static cg_status transfer_all(transfer t, cg_error *err)
{
    while (t.done_bytes < t.size_bytes)
        CG_TRY(cg_gpu_run(t.imported->gpu, transfer_some, &t, err));
    return CG_OK;
}

cg_status cg_imported_read(cg_imported *from, size_t offset_bytes, void *data, size_t size_bytes, cg_pool *pool,
                           cg_error *err)
{
    return transfer_all((transfer){from, pool, offset_bytes, size_bytes, .to = data}, err);
}

cg_status cg_imported_write(cg_imported *to, size_t offset_bytes, const void *data, size_t size_bytes, cg_pool *pool,
                            cg_error *err)
{
    return transfer_all((transfer){to, pool, offset_bytes, size_bytes, .from = data}, err);
}

cg_status cg_gl_bind_imported(cg_gl *gl, int binding, cg_imported *imported, size_t offset_bytes, size_t size_bytes,
                              size_t *skipped_bytes, cg_error *err)
{
    CG_TRY(ensure_buffer(gl, imported, err));
    *skipped_bytes = offset_bytes % BLOCK_ALIGNMENT_BYTES;
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, (GLuint)binding, imported->buffer->name,
                      (GLintptr)(offset_bytes - *skipped_bytes), (GLsizeiptr)(size_bytes + *skipped_bytes));
    return CG_OK;
}
