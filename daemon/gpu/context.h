// What the files of gpu/ share. Everything here belongs to the context's thread, unless it says otherwise.
#pragma once
#include "gpu/gpu.h"

#include <GL/glew.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

struct cg_kernel {
    const char *name, *text;
    GLuint program;   // 0 until it is compiled
    cg_error refusal; // CG_OK if it compiled
};

// All 0 for a plain buffer.
typedef struct cg_texture_shape {
    int width, height, pages, levels;
} cg_texture_shape;

struct cg_buffer {
    GLuint name;
    GLuint memory_object; // if it is another process's memory
    cg_texture_shape shape;
    size_t size_bytes;     // asked for, and seen by a kernel
    size_t capacity_bytes; // allocated
    uint64_t generation;
    atomic_bool is_pinned; // cleared by whichever thread releases it
    cg_buffer *next_idle;
    LIST_ENTRY(cg_buffer) link;
};

typedef struct cg_buffer_pool {
    pthread_mutex_t lock;             // guards `idle`, which any thread may add to
    cg_buffer *idle;                  // most recently released first
    LIST_HEAD(, cg_buffer) allocated; // those of this generation, idle or not
} cg_buffer_pool;

// Mapped host memory that the device copies from or to. It is used as a ring of segments, so that the CPU works on
// one while the device works on another. A card's ring holds all that a slice of a batch moves, so that the CPU's
// copying overlaps the next kernels.
enum {
    CG_STAGING_SEGMENTS = 24,
    CG_SOFTWARE_STAGING_SEGMENTS = 4,
    CG_STAGING_SEGMENT_BYTES = 4 << 20,
    CG_STAGING_READS = 16
};
typedef struct cg_staging {
    GLuint name;
    unsigned char *memory;
    int segment_count;
    int segment;                        // being filled
    size_t used_bytes;                  // of that segment
    GLsync fences[CG_STAGING_SEGMENTS]; // passed when the device has finished with a full segment
    struct cg_staged_read {
        void *data;
        cg_pool *pool; // whose threads share the copy, or NULL
        size_t offset_bytes, size_bytes;
    } reads[CG_STAGING_SEGMENTS][CG_STAGING_READS]; // still to be copied out to their owners
    int read_count[CG_STAGING_SEGMENTS];
} cg_staging;

struct cg_gl {
    void *egl_device, *egl_display, *egl_context;
    cg_device device;
    size_t max_uniform_bytes;
    atomic_uint_fast64_t shaders_compiled, allocations, allocated_bytes; // read by any thread
    atomic_uint_fast64_t generation; // of the buffers; changes under the pool's lock

    cg_kernel *kernels; // [kernel_count]
    int kernel_count;
    bool compiles_on_demand; // each kernel at its first use
    cg_buffer_pool pool;
    cg_staging up, down;
    GLuint queries[CG_GL_STAMPS];
    GLuint64 stamp_ns[CG_GL_STAMPS]; // 0 until fetched

    // The present slice.
    int stamp_count;
    GLuint program;         // in use
    GLbitfield barrier;     // what follows each dispatch
    bool kernels_unordered; // a kernel has run since the last barrier for transfers
    const char *fault;      // a failure, after which the slice's dispatches are skipped
    bool is_lost;           // the failure calls for a new context
};

// gpu.c
uint64_t cg_gpu_generation(const cg_gpu *gpu); // from any thread

// device.c: makes the chosen device's context current and fills gl->device.
cg_status cg_device_open(cg_gl *gl, const cg_gpu_options *options, cg_error *err);
cg_status cg_device_reopen(cg_gl *gl, cg_error *err); // the same device; gl->device stays as it is
void cg_device_close(cg_gl *gl);
void cg_gl_note_error(cg_gl *gl, GLenum code); // takes what glGetError gave

// measure.c
void cg_device_find_speeds(cg_gl *gl); // measured, or from an earlier start; zeros if neither can be had
bool cg_device_clock_is_coarse(cg_gl *gl);

// kernels.c
bool cg_kernels_emulate_doubles(void); // on the current context
cg_status cg_kernels_compile(cg_gl *gl, cg_error *err);
void cg_kernels_free(cg_gl *gl);

// buffers.c
void cg_buffers_put(cg_gl *gl, cg_buffer *buffer);           // from any thread
void cg_buffers_trim(cg_gl *gl, size_t floor_bytes);         // frees idle ones until no more than this is allocated
void cg_buffers_drop_all(cg_gl *gl);                         // frees their device memory, and begins a generation
void cg_buffers_drop_unpinned(cg_gl *gl);                    // likewise, but the pinned pass into the new generation
void cg_buffers_drop_imported(cg_gl *gl);                    // those that have been released
bool cg_buffer_is_sound(cg_gl *gl, const cg_buffer *buffer); // if not, the slice has a fault

cg_status cg_buffers_take(cg_gl *gl, size_t capacity_bytes, cg_texture_shape shape, cg_buffer **out, cg_error *err);

// textures.c
GLuint cg_texture_create(cg_texture_shape shape);

// staging.c
cg_status cg_staging_create(cg_gl *gl, cg_error *err);
void cg_staging_free(cg_gl *gl);
// Takes up to a segment, and returns its place in gl->up.
size_t cg_staging_put(cg_gl *gl, cg_pool *pool, const void *data, size_t size_bytes);
