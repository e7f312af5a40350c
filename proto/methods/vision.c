#include "proto/methods/common.h"
#include "shaders/tracking/layout.h"
#include "wavelet/wavelet.h"

static const cg_member track_params[] = {
    {"frames", CG_AS_ARRAY, "8-bit grey pixels: [height, width] or [frames, height, width]", CG_REQUIRED},
    {"points", CG_AS_ARRAY, "Pairs [x, y] in the first frame, to follow in place of corners"},
    {"add_corners", CG_AS_BOOL, "With `points`: find corners too, up to `max_features` in all"},
    {"keep", CG_AS_BOOL, "Return a handle for more frames. True by default with a handle"},
    {"handle", CG_AS_TEXT, "Goes on with the settings of its first call"},
    CG_TEMPORARY_PARAM,
    {"region", CG_AS_WHOLE, CG_RANGE(8, CG_TRACK_MAX_REGION), CG_DEFAULT(24)},
    {"max_features", CG_AS_WHOLE, CG_RANGE(1, UINT16_MAX), CG_DEFAULT(1000)},
    {"block", CG_AS_WHOLE, "Odd", CG_RANGE(5, CG_TRACK_MAX_BLOCK), CG_DEFAULT(CG_TRACK_DEFAULT_BLOCK)},
    {"search", CG_AS_WHOLE, CG_RANGE(1, CG_TRACK_MAX_SEARCH), CG_DEFAULT(CG_TRACK_DEFAULT_SEARCH)},
    {"levels", CG_AS_WHOLE, CG_RANGE(0, CG_TRACK_MAX_LEVELS), CG_DEFAULT(3)},
    {"threshold", CG_AS_NUMBER, CG_RANGE(0, 1), CG_DEFAULT(1e-4)},
    {"max_error", CG_AS_NUMBER, CG_RANGE(0, 100), CG_DEFAULT(0.4)},
    CG_SOLVE_PARAMS,
    {0},
};

static const cg_member track_rows[] = {
    {"features?", CG_AS_OBJECT, "A row for each feature of each frame that has a next one; dx and dy are null if lost",
     .members = CG_MEMBERS({"frame id x y dx dy", CG_AS_ARRAY})},
    {0},
};

static const cg_member track_result[] = {
    CG_WITH(cg_solve_result),
    CG_WITH(track_rows),
    {"width height found lost", CG_AS_WHOLE},
    {"frames", CG_AS_WHOLE, "Seen so far, earlier calls included"},
    {"latest", CG_AS_OBJECT, "The features of the last frame", .members = CG_MEMBERS({"id x y", CG_AS_ARRAY})},
    {"stages", CG_AS_OBJECT, "Microseconds", .members = CG_MEMBERS({"pyramid corners match select", CG_AS_NUMBER})},
    {"handle?", CG_AS_TEXT},
    {0},
};

const cg_method_spec cg_track_frames_spec = {
    "Finds corners and [follows them](tracking.md) from frame to frame.",
    track_params,
    track_result,
    CG_MEMBERS(CG_WITH(cg_chunk_start), CG_WITH(track_rows)),
};

#define FILTERS "5/3 9/7"

static const cg_member wavelet_params[] = {
    {"image", CG_AS_ARRAY, "[height, width], [height, width, channels] or [frames, height, width, channels]",
     .or_else = "coefficients"},
    {"coefficients", CG_AS_ARRAY, "In the same shapes; asks for the inverse"},
    {"filter", CG_AS_CHOICE, "By default 5/3, or 9/7 for f32 and f64 coefficients", .choices = FILTERS},
    {"levels", CG_AS_WHOLE, CG_RANGE(0, CG_WAVELET_MAX_LEVELS), CG_DEFAULT(5)},
    {"bits", CG_AS_WHOLE, "By default 16 for a u16 image, otherwise 8", CG_RANGE(8, 16)},
    {"tile_width", CG_AS_WHOLE, CG_RANGE(1, INT32_MAX)},
    {"tile_height", CG_AS_WHOLE, CG_RANGE(1, INT32_MAX)},
    {"colour_transform", CG_AS_BOOL},
    {"real", CG_AS_BOOL,
     "The image is of real numbers, for 9/7, and is neither shifted nor rounded. By default, whether an image of "
     "floats "
     "holds anything but whole numbers from 0 to 255"},
    CG_SOLVE_PARAMS,
    {0},
};

static const cg_member wavelet_rows[] = {
    {"coefficients?", CG_AS_ARRAY, "i32 for 5/3 and f32 for 9/7"},
    {"image?", CG_AS_ARRAY, "Of the inverse: u8, u16, or f32 if it is real"},
    {0},
};

const cg_method_spec cg_wavelet_transform_spec = {
    "Computes the [wavelet transform](wavelet.md) of JPEG 2000, or its inverse.",
    wavelet_params,
    CG_MEMBERS(CG_WITH(cg_solve_result), CG_WITH(wavelet_rows), {"filter", CG_AS_CHOICE, .choices = FILTERS},
               {"levels frames width height channels bits tile_width tile_height", CG_AS_WHOLE},
               {"colour_transform real", CG_AS_BOOL}),
    CG_MEMBERS(CG_WITH(cg_chunk_start), CG_WITH(wavelet_rows)),
};
