// Pictures of a flow: every frame as a GIF, or the last as a PNG. Liquid runs from dark blue at rest to yellow at the
// frame's speed scale, and a box that is full of it also shows streamlines.
#pragma once
#include "client/formats/fluid/frame.h"
#include "client/formats/formats.h"
#include "client/formats/image/gif.h"

// The caller zeroes it.
typedef struct cg_movie {
    cg_output output;
    bool is_animated;
    cg_gif *gif;
    int nx, ny, width, height;
    uint8_t *pixels;        // [height][width], in the palette
    float *stream_function; // [ny + 1][nx + 1]
    int *bands;             // [width + 1], between streamlines, of the row above
} cg_movie;

// Borrows the path.
cg_status cg_movie_open(cg_movie *movie, const cg_arguments *arguments, const char *path, cg_error *err);
cg_status cg_movie_add(cg_movie *movie, const cg_flow_frame *frame, cg_error *err);
cg_status cg_movie_commit(cg_movie *movie, cg_error *err);
void cg_movie_release(cg_movie *movie); // discards what was not committed
