// A looping GIF animation, written frame by frame with one palette.
#pragma once
#include "base/error.h"

#include <stdint.h>
#include <stdio.h>

typedef struct cg_gif cg_gif;

typedef struct cg_palette {
    uint8_t rgb[256][3];
} cg_palette;

// The stream is borrowed until the GIF is destroyed, and write errors are left on it.
cg_status cg_gif_create(FILE *stream, int width, int height, const cg_palette *palette, cg_gif **out, cg_error *err);
cg_status cg_gif_add(cg_gif *gif, const uint8_t *indices, int delay_ms, cg_error *err); // [height][width], top first
void cg_gif_destroy(cg_gif *gif);                                                       // ends the file; accepts NULL
