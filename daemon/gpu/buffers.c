// The pool of device buffers and textures. A request is served only from its own size class, never by a larger idle
// buffer: that way a job finds again exactly the buffers that it released, and repeating it allocates nothing.
#include "gpu/context.h"

#include <stdlib.h>
#include <string.h>

enum { SMALLEST_BYTES = 4096, MIB = 1 << 20 };

// Four classes to each doubling, so that at most a fifth of a buffer is wasted.
static size_t class_bytes(size_t size_bytes)
{
    size_t step = SMALLEST_BYTES;
    while (step * 8 < size_bytes)
        step *= 2;
    return (size_bytes + step - 1) / step * step;
}

void cg_buffers_put(cg_gl *gl, cg_buffer *buffer)
{
    cg_buffer_pool *pool = &gl->pool;
    pthread_mutex_lock(&pool->lock);
    if (buffer->generation == gl->generation) {
        buffer->is_pinned = false;
        buffer->next_idle = pool->idle;
        pool->idle = buffer;
    } else {
        free(buffer);
    }
    pthread_mutex_unlock(&pool->lock);
}

static bool is_alike(const cg_buffer *a, const cg_buffer *b)
{
    return a->capacity_bytes == b->capacity_bytes && memcmp(&a->shape, &b->shape, sizeof a->shape) == 0;
}

static void delete_storage(const cg_buffer *buffer)
{
    if (buffer->shape.levels)
        glDeleteTextures(1, &buffer->name);
    else
        glDeleteBuffers(1, &buffer->name);
    if (buffer->memory_object)
        glDeleteMemoryObjectsEXT(1, &buffer->memory_object);
}

// Takes an idle buffer of this capacity and shape or, given NULL, the one that has been idle longest.
static cg_buffer *take_idle(cg_buffer_pool *pool, const cg_buffer *like)
{
    pthread_mutex_lock(&pool->lock);
    cg_buffer **link = &pool->idle;
    while (*link && (like ? !is_alike(*link, like) : (*link)->next_idle != NULL))
        link = &(*link)->next_idle;
    cg_buffer *buffer = *link;
    if (buffer)
        *link = buffer->next_idle;
    pthread_mutex_unlock(&pool->lock);
    return buffer;
}

static bool evict_one(cg_gl *gl, const cg_buffer *like)
{
    cg_buffer *buffer = take_idle(&gl->pool, like);
    if (!buffer)
        return false;
    delete_storage(buffer);
    LIST_REMOVE(buffer, link);
    gl->allocated_bytes -= buffer->capacity_bytes;
    free(buffer);
    return true;
}

void cg_buffers_trim(cg_gl *gl, size_t floor_bytes)
{
    while (gl->allocated_bytes > floor_bytes && evict_one(gl, NULL))
        continue;
}

void cg_buffers_drop_imported(cg_gl *gl)
{
    while (evict_one(gl, &(cg_buffer){.capacity_bytes = 0}))
        glFlush();
}

// A buffer that someone holds stays allocated on the host, for its owner to release.
static void drop(cg_gl *gl, bool spares_pinned)
{
    cg_buffer_pool *pool = &gl->pool;
    for (cg_buffer *buffer = LIST_FIRST(&pool->allocated), *next = NULL; buffer; buffer = next) {
        next = LIST_NEXT(buffer, link);
        if (spares_pinned && buffer->is_pinned)
            continue;
        LIST_REMOVE(buffer, link);
        delete_storage(buffer);
        gl->allocated_bytes -= buffer->capacity_bytes;
    }

    pthread_mutex_lock(&pool->lock);
    gl->generation++;
    for (cg_buffer *spared = LIST_FIRST(&pool->allocated); spared; spared = LIST_NEXT(spared, link))
        spared->generation = gl->generation;
    for (cg_buffer **link = &pool->idle; *link;) {
        cg_buffer *idle = *link;
        if (idle->generation == gl->generation) { // spared, and released since
            link = &idle->next_idle;
        } else {
            *link = idle->next_idle;
            free(idle);
        }
    }
    pthread_mutex_unlock(&pool->lock);
}

void cg_buffers_drop_all(cg_gl *gl)
{
    drop(gl, false);
}

void cg_buffers_drop_unpinned(cg_gl *gl)
{
    drop(gl, true);
}

bool cg_buffer_is_sound(cg_gl *gl, const cg_buffer *buffer)
{
    bool is_current = buffer->generation == gl->generation;
    if (!is_current && !gl->fault)
        gl->fault = buffer->is_pinned ? "its context was lost, and with it the state that was kept on the device"
                                      : "the job's data is no longer on the device";
    return is_current && !gl->is_lost;
}

static GLuint create_buffer(size_t capacity_bytes)
{
    GLuint name = 0;
    glCreateBuffers(1, &name);
    glNamedBufferStorage(name, (GLsizeiptr)capacity_bytes, NULL, 0);
    return name;
}

static cg_buffer *allocate(cg_gl *gl, const cg_buffer *like)
{
    while (gl->allocated_bytes + like->capacity_bytes > gl->device.memory_bytes)
        if (!evict_one(gl, NULL))
            return NULL;
    cg_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer)
        return NULL;
    *buffer = *like;
    cg_gl_note_error(gl, glGetError());
    buffer->name = like->shape.levels ? cg_texture_create(like->shape) : create_buffer(like->capacity_bytes);
    if (glGetError() != GL_NO_ERROR) {
        delete_storage(buffer);
        free(buffer);
        return NULL;
    }
    buffer->generation = gl->generation;
    LIST_INSERT_HEAD(&gl->pool.allocated, buffer, link);
    gl->allocations++;
    gl->allocated_bytes += buffer->capacity_bytes;
    return buffer;
}

cg_status cg_buffers_take(cg_gl *gl, size_t capacity_bytes, cg_texture_shape shape, cg_buffer **out, cg_error *err)
{
    const cg_buffer like = {.shape = shape, .capacity_bytes = capacity_bytes};
    *out = NULL;
    if (capacity_bytes <= gl->device.memory_bytes) {
        *out = take_idle(&gl->pool, &like);
        if (!*out)
            *out = allocate(gl, &like);
        if (!*out) { // other programs may have taken what was free at the start
            cg_buffers_trim(gl, 0);
            *out = allocate(gl, &like);
        }
    }
    if (*out)
        return CG_OK;
    return cg_fail(err, CG_ERR_MEMORY, "%s has no room for %zu MiB more: %zu of its %zu MiB (device_bytes) are in use",
                   gl->device.name, (capacity_bytes - 1) / MIB + 1, (size_t)gl->allocated_bytes / MIB,
                   gl->device.memory_bytes / MIB);
}

cg_status cg_gl_acquire(cg_gl *gl, size_t size_bytes, cg_buffer **out, cg_error *err)
{
    const bool may_fit = size_bytes <= gl->device.memory_bytes; // or else rounding could overflow
    if (may_fit)
        size_bytes = size_bytes ? (size_bytes + 15) / 16 * 16 : 16;
    CG_TRY(cg_buffers_take(gl, may_fit ? class_bytes(size_bytes) : size_bytes, (cg_texture_shape){0}, out, err));
    (*out)->size_bytes = size_bytes;
    return CG_OK;
}

cg_status cg_gl_ensure_copy(cg_gl *gl, const void *data, size_t size_bytes, cg_buffer **copy, cg_error *err)
{
    if (*copy && (*copy)->generation == gl->generation)
        return CG_OK;
    if (*copy)
        cg_buffers_put(gl, *copy);
    CG_TRY(cg_gl_acquire(gl, size_bytes, copy, err));
    cg_gl_upload(gl, *copy, 0, data, size_bytes);
    return CG_OK;
}

void cg_gl_pin(cg_gl *gl, cg_buffer *buffer)
{
    if (cg_buffer_is_sound(gl, buffer))
        buffer->is_pinned = true;
}

static void bind_up_to(cg_gl *gl, GLenum target, int binding, const cg_buffer *buffer, size_t limit_bytes)
{
    size_t size_bytes = buffer->size_bytes < limit_bytes ? buffer->size_bytes : limit_bytes;
    if (cg_buffer_is_sound(gl, buffer))
        glBindBufferRange(target, (GLuint)binding, buffer->name, 0, (GLsizeiptr)size_bytes);
}

void cg_gl_bind(cg_gl *gl, int binding, const cg_buffer *buffer)
{
    bind_up_to(gl, GL_SHADER_STORAGE_BUFFER, binding, buffer, gl->device.max_block_bytes);
}

void cg_gl_bind_uniform(cg_gl *gl, int binding, const cg_buffer *buffer)
{
    bind_up_to(gl, GL_UNIFORM_BUFFER, binding, buffer, gl->max_uniform_bytes);
    gl->barrier |= GL_UNIFORM_BARRIER_BIT;
    if (gl->kernels_unordered)
        glMemoryBarrier(GL_UNIFORM_BARRIER_BIT);
}
