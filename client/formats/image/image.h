// Image files: PNG, JPEG and binary PNM in; PNG out. See gif.h for animations.
#pragma once
#include "base/error.h"

#include <stddef.h>
#include <stdio.h>

enum { CG_IMAGE_MAX_SIDE = 65535, CG_IMAGE_MAX_PIXELS = 1 << 28 };

typedef struct cg_image {
    int width, height;
    int channels;  // 1 for grey, 3 for red, green and blue
    int bits;      // per sample, from 8 to 16
    void *samples; // [height][width][channels], top row first; uint8_t at 8 bits, otherwise uint16_t
} cg_image;

// A black image. Fails with CG_ERR_INPUT for a size past the limits above, or with CG_ERR_MEMORY.
cg_status cg_image_create(cg_image *image, int width, int height, int channels, int bits, cg_error *err);
void cg_image_release(cg_image *image); // accepts a zeroed or failed one
size_t cg_image_bytes(const cg_image *image);

// The content decides the format, and "-" is standard input. Palettes are expanded and transparency is dropped.
// Samples keep the file's values; only a PNM file gives between 9 and 15 bits. A file that is truncated or damaged
// fails with CG_ERR_INPUT and a message that names it.
cg_status cg_image_read(cg_image *image, const char *path, cg_error *err);

// Writes 8-bit samples as such and deeper ones, unscaled, as 16-bit. Write errors are left on the stream.
cg_status cg_image_write_png(const cg_image *image, FILE *stream, cg_error *err);
