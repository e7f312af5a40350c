// Tracked features, as the writers of each format see them.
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

// Everything is borrowed.
typedef struct cg_tracks {
    const cg_image *frame; // the latest, 8-bit grey
    size_t frame_number;   // from 0
    // Those that came with the frame; or after the last frame, those of at least the CG_TRAIL_FRAMES before it.
    const cg_track_row *rows;
    size_t row_count;
} cg_tracks;
