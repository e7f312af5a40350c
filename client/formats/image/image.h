// Image files: PNG, JPEG, TIFF and binary PNM in; PNG out. See gif.h for animations.
#pragma once
#include "client/formats/input/input.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum { CG_IMAGE_MAX_SIDE = 65535, CG_IMAGE_MAX_PIXELS = 1 << 28, CG_IMAGE_REAL_BITS = 32 };

typedef struct cg_image {
    int width, height;
    int channels;    // 1 for grey, 3 for red, green and blue
    int bits;        // per sample, from 8 to 16; or CG_IMAGE_REAL_BITS, which only a TIFF file gives
    void *samples;   // [height][width][channels], top row first; uint8_t at 8 bits, float if real, or uint16_t
    int orientation; // as in EXIF: from 2 to 8 if it is to be turned or mirrored for viewing
} cg_image;

// A black image. Fails with CG_ERR_INPUT for a size past the limits above, or with CG_ERR_MEMORY.
cg_status cg_image_create(cg_image *image, int width, int height, int channels, int bits, cg_error *err);
void cg_image_release(cg_image *image); // accepts a zeroed or failed one
size_t cg_image_bytes(const cg_image *image);

// The content decides the format, and "-" is standard input. Palettes are expanded and transparency is dropped.
// Samples keep the file's values; only a PNM file gives between 9 and 15 bits. A file that is truncated or damaged
// fails with CG_ERR_INPUT and a message that names it.
cg_status cg_image_read(cg_image *image, const char *path, cg_error *err); // its first page, as it is stored

static inline bool cg_image_is_turned(const cg_image *image)
{
    return image->orientation >= 2 && image->orientation <= 8;
}

// The images of one file after another, since a TIFF file may hold several. Zeroed but for `orients`.
typedef struct cg_image_pages {
    bool orients; // turns each upright; otherwise the first that is turned gets a note on standard error
    bool has_noted;
    cg_input input;
    uint64_t next_at; // 0 if the file has no more
} cg_image_pages;

// Reads the next page of the file before, if next_at says that there is one, and otherwise the first of `path`.
cg_status cg_image_pages_next(cg_image_pages *pages, const char *path, cg_image *image, cg_error *err);
void cg_image_pages_release(cg_image_pages *pages);

// Writes 8-bit samples as such and deeper ones, unscaled, as 16-bit. Write errors are left on the stream.
cg_status cg_image_write_png(const cg_image *image, FILE *stream, cg_error *err);
