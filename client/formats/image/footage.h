// 8-bit grey frames, one at a time, from a list of image files and Y4M videos. "-" is Y4M on standard input.
#pragma once
#include "client/formats/image/image.h"

#include <stdbool.h>

typedef struct cg_footage {
    const char *const *paths; // [path_count], borrowed; the rest starts zeroed
    size_t path_count;
    cg_image_pages pages; // the caller may set its `orients`

    const char *path; // where the frame came from
    cg_image frame;   // the latest; it stays when the footage ends

    size_t next_path;
    FILE *video;
    int video_bits, video_frames;
    size_t other_plane_bytes; // after the luma of each frame
} cg_footage;

// *more is false at the end. Fails with CG_ERR_INPUT, naming the file, if it is damaged, truncated or of another size
// than the first frame.
cg_status cg_footage_next(cg_footage *footage, bool *more, cg_error *err);
bool cg_footage_may_go_on(const cg_footage *footage);
void cg_footage_release(cg_footage *footage);
