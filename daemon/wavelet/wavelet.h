// The wavelet transform of JPEG 2000 Part 1 (ITU-T T.800, annexes F and G), by lifting.
//
// Samples are uint8_t at 8 bits, float at CG_WAVELET_REAL_BITS, and otherwise uint16_t. Coefficients are int32_t for
// 5/3 and float for 9/7. Both are [frames][height][width][channels], and each tile holds its own bands, nested, with LL
// at its top left.
#pragma once
#include "base/pool.h"
#include "base/task.h"
#include "gpu/gpu.h"
#include "shaders/wavelet/layout.h"

enum { CG_WAVELET_MAX_LEVELS = 16 }; // enough to bring the longest side to one sample

typedef struct cg_wavelet {
    int width, height, channels; // sides up to 65,535; 1 or 3 channels; at most 2^30 samples
    int bits;                    // 8 to 16, or CG_WAVELET_REAL_BITS, which needs 9/7
    int tile_width, tile_height; // no larger than the frame
    int levels;
    bool reversible;       // 5/3, or else 9/7
    bool colour_transform; // needs 3 channels
    bool inverse;          // from coefficients to samples, rounded and clamped unless they are real
} cg_wavelet;

static inline size_t cg_wavelet_samples(const cg_wavelet *wavelet)
{
    return (size_t)wavelet->width * (size_t)wavelet->height * (size_t)wavelet->channels;
}

// The size of one frame as coefficients, or as samples.
static inline size_t cg_wavelet_frame_bytes(const cg_wavelet *wavelet, bool coefficients)
{
    return cg_wavelet_samples(wavelet) * (coefficients || wavelet->bits == CG_WAVELET_REAL_BITS ? 4U
                                          : wavelet->bits > 8                                   ? 2U
                                                                                                : 1U);
}

// Frames `first` up to `end` of a job of `total`. `in` and `out` point at frame `first`.
typedef struct cg_wavelet_frames {
    const void *in;
    void *out;
    size_t first, end, total;
} cg_wavelet_frames;

// The reference. It allocates cg_wavelet_cpu_bytes, which the caller accounts for. `pool` may be NULL.
cg_status cg_wavelet_on_cpu(const cg_wavelet *wavelet, cg_wavelet_frames frames, cg_pool *pool, cg_task *task,
                            cg_error *err);
size_t cg_wavelet_cpu_bytes(const cg_wavelet *wavelet, const cg_pool *pool);

// Fails with CG_ERR_UNAVAILABLE unless cg_wavelet_fits. The pool's threads copy to and from the staging memory.
cg_status cg_wavelet_on_gpu(const cg_wavelet *wavelet, cg_wavelet_frames frames, cg_gpu *gpu, cg_pool *pool,
                            cg_task *task, cg_error *err);
bool cg_wavelet_fits(const cg_wavelet *wavelet, const cg_device *device);
