// Transfers through persistently mapped host memory, which the device reads and writes at the speed of the bus.
#include "base/copy.h"
#include "gpu/context.h"
#include "shaders/zero.h"

#include <string.h>

enum { ALIGNMENT_BYTES = 64 };
enum { LARGE_BYTES = 1 << 20 };
static const GLuint64 PATIENCE_NS = 60000000000;

static bool map_ring(const cg_gl *gl, cg_staging *ring, GLbitfield access)
{
    ring->segment_count = gl->device.software ? CG_SOFTWARE_STAGING_SEGMENTS : CG_STAGING_SEGMENTS;
    const GLsizeiptr size_bytes = (GLsizeiptr)ring->segment_count * CG_STAGING_SEGMENT_BYTES;
    access |= GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    glCreateBuffers(1, &ring->name);
    glNamedBufferStorage(ring->name, size_bytes, NULL, access | GL_CLIENT_STORAGE_BIT);
    ring->memory = glMapNamedBufferRange(ring->name, 0, size_bytes, access);
    return ring->memory != NULL;
}

cg_status cg_staging_create(cg_gl *gl, cg_error *err)
{
    if (map_ring(gl, &gl->up, GL_MAP_WRITE_BIT) && map_ring(gl, &gl->down, GL_MAP_READ_BIT))
        return CG_OK;
    return cg_fail(err, CG_ERR_UNAVAILABLE, "%s cannot map memory for transfers", gl->device.name);
}

void cg_staging_free(cg_gl *gl)
{
    for (int i = 0; i < CG_STAGING_SEGMENTS; i++) {
        glDeleteSync(gl->up.fences[i]);
        glDeleteSync(gl->down.fences[i]);
    }
    glDeleteBuffers(1, &gl->up.name);
    glDeleteBuffers(1, &gl->down.name);
    gl->up = gl->down = (cg_staging){0};
}

// Waits until the device has finished with a segment, and hands over what was downloaded into it.
static void drain_segment(cg_gl *gl, cg_staging *ring, int segment)
{
    if (!ring->fences[segment])
        return;
    GLenum outcome = glClientWaitSync(ring->fences[segment], GL_SYNC_FLUSH_COMMANDS_BIT, PATIENCE_NS);
    if (outcome != GL_ALREADY_SIGNALED && outcome != GL_CONDITION_SATISFIED) {
        gl->fault = "the device stopped answering";
        gl->is_lost = true;
    }
    glDeleteSync(ring->fences[segment]);
    ring->fences[segment] = NULL;
    for (int i = 0; i < ring->read_count[segment]; i++) {
        const struct cg_staged_read *read = &ring->reads[segment][i];
        if (gl->fault)
            memset(read->data, 0, read->size_bytes);
        else
            cg_copy_shared(read->pool, read->data, ring->memory + read->offset_bytes, read->size_bytes);
    }
    ring->read_count[segment] = 0;
}

static void advance(cg_gl *gl, cg_staging *ring)
{
    ring->fences[ring->segment] = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
    ring->segment = (ring->segment + 1) % ring->segment_count;
    ring->used_bytes = 0;
    drain_segment(gl, ring, ring->segment);
}

// Claims room for as much of `wanted_bytes` as one segment has. Returns that size, and its place in the ring.
static size_t claim(cg_gl *gl, cg_staging *ring, size_t wanted_bytes, size_t *offset_bytes)
{
    if (ring->used_bytes == CG_STAGING_SEGMENT_BYTES || ring->read_count[ring->segment] == CG_STAGING_READS)
        advance(gl, ring);
    size_t room_bytes = CG_STAGING_SEGMENT_BYTES - ring->used_bytes;
    size_t size_bytes = wanted_bytes < room_bytes ? wanted_bytes : room_bytes;
    *offset_bytes = (size_t)ring->segment * CG_STAGING_SEGMENT_BYTES + ring->used_bytes;
    ring->used_bytes += (size_bytes + ALIGNMENT_BYTES - 1) / ALIGNMENT_BYTES * ALIGNMENT_BYTES;
    return size_bytes;
}

size_t cg_staging_put(cg_gl *gl, cg_pool *pool, const void *data, size_t size_bytes)
{
    if (gl->up.used_bytes + size_bytes > CG_STAGING_SEGMENT_BYTES)
        advance(gl, &gl->up);
    size_t at = 0;
    claim(gl, &gl->up, size_bytes, &at);
    cg_copy_shared(pool, gl->up.memory + at, data, size_bytes);
    return at;
}

static void order_after_kernels(cg_gl *gl)
{
    if (gl->kernels_unordered)
        glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    gl->kernels_unordered = false;
}

void cg_gl_upload_shared(cg_gl *gl, cg_pool *pool, cg_buffer *to, size_t offset_bytes, const void *data,
                         size_t size_bytes)
{
    if (size_bytes == 0 || !cg_buffer_is_sound(gl, to))
        return;
    order_after_kernels(gl);
    for (size_t done = 0; done < size_bytes;) {
        size_t at = 0;
        size_t part = claim(gl, &gl->up, size_bytes - done, &at);
        cg_copy_shared(pool, gl->up.memory + at, (const char *)data + done, part);
        glCopyNamedBufferSubData(gl->up.name, to->name, (GLintptr)at, (GLintptr)(offset_bytes + done),
                                 (GLsizeiptr)part);
        done += part;
    }
}

void cg_gl_request_shared(cg_gl *gl, cg_pool *pool, const cg_buffer *from, size_t offset_bytes, void *data,
                          size_t size_bytes)
{
    cg_staging *ring = &gl->down;
    if (size_bytes > 0 && !cg_buffer_is_sound(gl, from)) {
        memset(data, 0, size_bytes);
        return;
    }
    order_after_kernels(gl);
    for (size_t done = 0; done < size_bytes;) {
        size_t at = 0;
        size_t part = claim(gl, ring, size_bytes - done, &at);
        glCopyNamedBufferSubData(from->name, ring->name, (GLintptr)(offset_bytes + done), (GLintptr)at,
                                 (GLsizeiptr)part);
        ring->reads[ring->segment][ring->read_count[ring->segment]++] =
            (struct cg_staged_read){(char *)data + done, pool, at, part};
        done += part;
    }
}

void cg_gl_seal_requests(cg_gl *gl)
{
    if (gl->down.used_bytes > 0)
        advance(gl, &gl->down);
}

void cg_gl_collect(cg_gl *gl)
{
    cg_staging *ring = &gl->down;
    if (ring->used_bytes > 0)
        ring->fences[ring->segment] = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    for (int age = 1; age <= ring->segment_count; age++)
        drain_segment(gl, ring, (ring->segment + age) % ring->segment_count);
    ring->used_bytes = 0;
    ring->segment = 0; // the one most likely to be in the cache
}

void cg_gl_download_shared(cg_gl *gl, cg_pool *pool, const cg_buffer *from, size_t offset_bytes, void *data,
                           size_t size_bytes)
{
    cg_gl_request_shared(gl, pool, from, offset_bytes, data, size_bytes);
    cg_gl_collect(gl);
}

void cg_gl_upload(cg_gl *gl, cg_buffer *to, size_t offset_bytes, const void *data, size_t size_bytes)
{
    cg_gl_upload_shared(gl, NULL, to, offset_bytes, data, size_bytes);
}

void cg_gl_request(cg_gl *gl, const cg_buffer *from, size_t offset_bytes, void *data, size_t size_bytes)
{
    cg_gl_request_shared(gl, NULL, from, offset_bytes, data, size_bytes);
}

void cg_gl_download(cg_gl *gl, const cg_buffer *from, size_t offset_bytes, void *data, size_t size_bytes)
{
    cg_gl_download_shared(gl, NULL, from, offset_bytes, data, size_bytes);
}

// NVIDIA's driver clears at 30 GB/s, and takes most of a second for each gigabyte of a buffer that it has not cleared
// before.
static void zero_by_kernel(cg_gl *gl, const cg_buffer *buffer, int first, int count)
{
    const int words_per_thread = 64;
    const cg_kernel *kernel = cg_gl_kernel(gl, "zero");
    cg_gl_bind(gl, CG_ZERO_BIND, buffer);
    cg_gl_set_int(gl, kernel, CG_ZERO_AT_FIRST, first);
    cg_gl_set_int(gl, kernel, CG_ZERO_AT_END, first + count);
    cg_gl_dispatch(gl, kernel, count / (words_per_thread * CG_ZERO_GROUP) + 1, 1);
}

void cg_gl_zero(cg_gl *gl, cg_buffer *buffer, size_t offset_bytes, size_t size_bytes)
{
    if (size_bytes == 0 || !cg_buffer_is_sound(gl, buffer))
        return;
    bool words = (offset_bytes | size_bytes) % 4 == 0;
    if (words && buffer->size_bytes >= LARGE_BYTES && buffer->size_bytes <= gl->device.max_block_bytes &&
        offset_bytes + size_bytes <= buffer->size_bytes) {
        zero_by_kernel(gl, buffer, (int)(offset_bytes / 4), (int)(size_bytes / 4));
        return;
    }
    order_after_kernels(gl);
    glClearNamedBufferSubData(buffer->name, words ? GL_R32UI : GL_R8UI, (GLintptr)offset_bytes, (GLsizeiptr)size_bytes,
                              GL_RED_INTEGER, words ? GL_UNSIGNED_INT : GL_UNSIGNED_BYTE, NULL);
}
