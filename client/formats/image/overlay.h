// A picture of tracks over a frame.
#pragma once
#include "client/formats/image/image.h"

enum { CG_TRACK_COLUMNS = 6, CG_TRAIL_FRAMES = 30 };

// A feature in one frame, and its motion to the next, which is NaN if it was lost.
typedef union cg_track_row {
    struct {
        double frame, id, x, y, dx, dy;
    };
    double columns[CG_TRACK_COLUMNS];
} cg_track_row;

// Writes a PNG of the last frame, 8-bit grey, with the trails of the CG_TRAIL_FRAMES before it in yellow, their ends in
// green, and a red cross where a feature was lost on the way into it.
cg_status cg_write_overlay(FILE *stream, const cg_image *frame, double frame_number, const cg_track_row *rows,
                           size_t count, cg_error *err);
