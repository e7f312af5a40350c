#include "gpu/textures.h"

#include "gpu/context.h"
#include "shaders/texture.h"

#include <assert.h>

// Sides are padded to a multiple that halves exactly at every level, since OpenGL would round down.
enum { PAGE = 1 << CG_TEXTURE_PAGE_BITS, SIDE_STEP = 1 << CG_TEXTURE_MAX_HALVINGS };

static int least(int a, int b)
{
    return a < b ? a : b;
}

static int page_side(int side)
{
    return least((side + SIDE_STEP - 1) / SIDE_STEP * SIDE_STEP, PAGE);
}

static cg_texture_shape shape_for(int width, int height, int halvings)
{
    assert(least(width, height) <= PAGE && halvings <= CG_TEXTURE_MAX_HALVINGS);
    return (cg_texture_shape){page_side(width), page_side(height), (width - 1) / PAGE + (height - 1) / PAGE + 1,
                              halvings + 1};
}

size_t cg_texture_bytes(int width, int height, int halvings)
{
    const cg_texture_shape shape = shape_for(width, height, halvings);
    size_t page_bytes = 0;
    for (int level = 0; level < shape.levels; level++)
        page_bytes += (size_t)(shape.width >> level) * (size_t)(shape.height >> level);
    return page_bytes * (size_t)shape.pages;
}

GLuint cg_texture_create(cg_texture_shape shape)
{
    GLuint name = 0;
    glCreateTextures(GL_TEXTURE_2D_ARRAY, 1, &name);
    glTextureStorage3D(name, shape.levels, GL_R8UI, shape.width, shape.height, shape.pages);
    // With any other filter, a texture of integers reads as zeros.
    glTextureParameteri(name, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
    glTextureParameteri(name, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return name;
}

cg_status cg_gl_acquire_texture(cg_gl *gl, int width, int height, int halvings, cg_buffer **out, cg_error *err)
{
    return cg_buffers_take(gl, cg_texture_bytes(width, height, halvings), shape_for(width, height, halvings), out, err);
}

void cg_gl_upload_texture(cg_gl *gl, cg_pool *pool, cg_buffer *to, const uint8_t *pixels, int width, int height)
{
    if (!cg_buffer_is_sound(gl, to))
        return;
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, gl->up.name);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, width);
    for (int y = 0, rows = 0; y < height; y += rows) {
        rows = least(least(height - y, PAGE - y % PAGE), CG_STAGING_SEGMENT_BYTES / width);
        const size_t at = cg_staging_put(gl, pool, pixels + (size_t)y * (size_t)width, (size_t)rows * (size_t)width);
        for (int x = 0; x < width; x += PAGE) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes the offset in a buffer as a pointer
            const void *offset = (const void *)(at + (size_t)x);
            glTextureSubImage3D(to->name, 0, 0, y % PAGE, x / PAGE + y / PAGE, least(width - x, PAGE), rows, 1,
                                GL_RED_INTEGER, GL_UNSIGNED_BYTE, offset);
        }
    }
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

void cg_gl_bind_image(cg_gl *gl, int binding, const cg_buffer *texture, int level)
{
    if (cg_buffer_is_sound(gl, texture))
        glBindImageTexture((GLuint)binding, texture->name, level, GL_TRUE, 0, GL_WRITE_ONLY, GL_R8UI);
    gl->barrier |= GL_TEXTURE_FETCH_BARRIER_BIT;
}

void cg_gl_bind_texture(cg_gl *gl, int binding, const cg_buffer *texture)
{
    if (cg_buffer_is_sound(gl, texture))
        glBindTextureUnit((GLuint)binding, texture->name);
}
