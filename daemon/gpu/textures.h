// Pictures of 8-bit pixels, with their halvings, as textures. They are cg_buffers to the pool, which counts, releases
// and drops them like the others, but within a slice only these calls take them.
//
// A kernel sees one as an array texture of `r8ui`, through texel_of in shaders/texture.h. Level n has room for the
// sides halved n times, rounded up. At most one side may be longer than a page.
#pragma once
#include "gpu/gpu.h"

enum { CG_TEXTURE_MAX_HALVINGS = 6 };

size_t cg_texture_bytes(int width, int height, int halvings); // what it takes from the pool

// Its contents are undefined. Fails with CG_ERR_MEMORY.
cg_status cg_gl_acquire_texture(cg_gl *gl, int width, int height, int halvings, cg_buffer **out, cg_error *err);

// Level 0 is filled by uploading `pixels`, [height][width], and the other levels by kernels, as images.
void cg_gl_upload_texture(cg_gl *gl, cg_pool *pool, cg_buffer *to, const uint8_t *pixels, int width, int height);
void cg_gl_bind_image(cg_gl *gl, int binding, const cg_buffer *texture, int level);
void cg_gl_bind_texture(cg_gl *gl, int binding, const cg_buffer *texture);
