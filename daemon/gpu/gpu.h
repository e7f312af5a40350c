// The warm context: one thread that owns a headless OpenGL context, every kernel compiled, and pooled buffers.
// Solvers reach it in slices: cg_gpu_run lends them the thread, and inside a slice they hold a cg_gl.
#pragma once
#include "base/error.h"
#include "base/pool.h"
#include "base/share.h"
#include "gpu/faults.h"
#include "gpu/payoff.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct cg_gpu cg_gpu;
typedef struct cg_gl cg_gl;         // the context, valid during one slice
typedef struct cg_kernel cg_kernel; // a compiled compute shader, valid during one slice
typedef struct cg_buffer cg_buffer; // device memory from the pool; outlives slices

typedef struct cg_device cg_device;

typedef struct cg_gpu_options {
    const char *device;        // an index, a UUID or part of a name; NULL takes the best. Read while starting
    const char *visible_cards; // CUDA_VISIBLE_DEVICES, or NULL; see environment.h
    size_t memory_bytes;       // the most that jobs may take; 0 for no limit but the device's
    double idle_s;             // without a slice, after which device memory is given back; 0 for never
    cg_fault_plan faults;
    cg_speeds speeds;        // zeros take the device's own
    bool uses_host_clock;    // even if the device's own is fine enough
    bool compiles_on_demand; // each kernel at its first use, as on a software renderer that stands in for a GPU
    void (*on_chosen)(void *context, const cg_device *device); // optional; ahead of compiling, which can take long
    void *context;
    void (*on_rebuild)(const char *failure); // optional; after each attempt, with NULL if it worked
} cg_gpu_options;

struct cg_device {
    char name[128];
    char uuid[48];          // "GPU-...", or empty where the driver gives none
    char driver[96];        // its version, as OpenGL gives it
    char passed_over[400];  // the devices that were tried first, each with what it lacked
    char refusal[512];      // why a kernel did not compile, if any did not
    bool software;          // llvmpipe or its like, which `auto` never picks
    size_t max_block_bytes; // of one storage block
    size_t memory_bytes;    // that jobs may take from the pool in all
    int max_groups;         // workgroups along one axis
    int multiprocessors;    // a guess where the driver does not say
    cg_speeds speeds;
    bool has_host_clock; // its own is too coarse, so each time stamp waits for the device
};

typedef struct cg_gpu_counters {
    uint64_t shaders_compiled, allocations, allocated_bytes, slices, busy_us, rebuilds;
} cg_gpu_counters;

// Starts the thread and compiles every kernel. Fails with CG_ERR_UNAVAILABLE, and the reason, when there is no
// usable device.
cg_status cg_gpu_create(const cg_gpu_options *options, cg_gpu **out, cg_error *err);
void cg_gpu_destroy(cg_gpu *gpu); // accepts NULL

// From any thread.
const cg_device *cg_gpu_device(const cg_gpu *gpu);
cg_gpu_counters cg_gpu_count(const cg_gpu *gpu);
void cg_gpu_release(cg_gpu *gpu, cg_buffer *buffer); // back to the pool; accepts NULL

bool cg_gpu_is_usable(const cg_gpu *gpu);  // false from a fault until the context has been rebuilt
double cg_gpu_silent_s(const cg_gpu *gpu); // for how long the context's thread has been inside one piece of work

void cg_gpu_leave(cg_gpu *gpu, cg_share *share); // when a job that may have had slices ends, or starts again
cg_status cg_gpu_make_room(cg_gpu *gpu,
                           cg_error *err); // waits out a rebuild; if no job has buffers, drops the unpinned

// Runs one slice on the context's thread, in its turn (see turns.h), and waits for it. A slice takes under 100 ms,
// device time included, and may assume nothing of the bindings that it left before. Returns the slice's status, or
// CG_ERR_DEVICE if any call in it failed; downloads then give zeros.
typedef cg_status (*cg_slice)(cg_gl *gl, void *context, cg_error *err);
cg_status cg_gpu_run(cg_gpu *gpu, cg_slice slice, void *context, cg_error *err);

// The rest is for use inside a slice.

// Every shaders/**/NAME.comp is a kernel, named like "water/kernels/solve_one". It is compiled with CG_ON_SOFTWARE as 1
// or 0, and with CG_GROUP_COHERENT as the qualifier of a block through which the invocations of a workgroup talk.
const cg_kernel *cg_gl_kernel(cg_gl *gl, const char *name);

// A buffer of at least this size, with undefined contents. Fails with CG_ERR_MEMORY.
cg_status cg_gl_acquire(cg_gl *gl, size_t size_bytes, cg_buffer **out, cg_error *err);

// A buffer lasts as long as its job; a slice that uses it after the device has dropped it fails. There are three ways
// to have data on the device for longer:
// - cg_gl_ensure_copy, for a copy of host memory. It leaves *copy as it is while that is on the device, and otherwise
//   replaces it with a new upload. *copy starts as NULL, and is released like any buffer.
// - kept.h, for anything else that can be made again.
// - cg_gl_pin, for state that exists nowhere else. Until it is released, the buffer is dropped only with a lost
//   context, and from then on a slice that uses it fails with CG_ERR_DEVICE and says so.
cg_status cg_gl_ensure_copy(cg_gl *gl, const void *data, size_t size_bytes, cg_buffer **copy, cg_error *err);
void cg_gl_pin(cg_gl *gl, cg_buffer *buffer);

// Transfers go through mapped staging memory and are ordered with the dispatches around them. An upload returns
// once `data` has been copied; a download waits for the device.
void cg_gl_upload(cg_gl *gl, cg_buffer *to, size_t offset_bytes, const void *data, size_t size_bytes);
void cg_gl_download(cg_gl *gl, const cg_buffer *from, size_t offset_bytes, void *data, size_t size_bytes);
void cg_gl_zero(cg_gl *gl, cg_buffer *buffer, size_t offset_bytes, size_t size_bytes);

// A download in two halves, so that several share one wait: `data` is filled by the next cg_gl_collect or
// cg_gl_download, or at the end of the slice, and must live until then.
void cg_gl_request(cg_gl *gl, const cg_buffer *from, size_t offset_bytes, void *data, size_t size_bytes);
void cg_gl_collect(cg_gl *gl);
void cg_gl_seal_requests(cg_gl *gl); // so that collecting them does not wait for what is queued after this

// The same transfers for megabytes. One core copies to and from the staging memory far more slowly than the bus, so the
// pool's threads share that. The pool may be NULL.
void cg_gl_upload_shared(cg_gl *gl, cg_pool *pool, cg_buffer *to, size_t offset_bytes, const void *data,
                         size_t size_bytes);
void cg_gl_download_shared(cg_gl *gl, cg_pool *pool, const cg_buffer *from, size_t offset_bytes, void *data,
                           size_t size_bytes);
void cg_gl_request_shared(cg_gl *gl, cg_pool *pool, const cg_buffer *from, size_t offset_bytes, void *data,
                          size_t size_bytes);

void cg_gl_bind(cg_gl *gl, int binding, const cg_buffer *buffer);         // as a storage block
void cg_gl_bind_uniform(cg_gl *gl, int binding, const cg_buffer *buffer); // as a uniform block
void cg_gl_set_int(cg_gl *gl, const cg_kernel *kernel, int location, int value);
void cg_gl_set_double(cg_gl *gl, const cg_kernel *kernel, int location, double value);

// Queues the kernel, then a barrier, so that whatever follows sees its writes.
void cg_gl_dispatch(cg_gl *gl, const cg_kernel *kernel, int groups_x, int groups_y);
void cg_gl_flush(cg_gl *gl); // starts the device on what is queued, without waiting

// Queues a reading of the device's clock and returns its number. A slice may take CG_GL_STAMPS of them,
// numbered from 0. cg_gl_elapsed_us waits for both.
enum { CG_GL_STAMPS = 4096 };
int cg_gl_stamp(cg_gl *gl);
double cg_gl_elapsed_us(cg_gl *gl, int from_stamp, int to_stamp);

// Has the device write a reading into a buffer, as 64-bit nanoseconds, without waiting: a later slice can download it.
void cg_gl_keep_stamp(cg_gl *gl, int stamp, cg_buffer *to, size_t offset_bytes);
