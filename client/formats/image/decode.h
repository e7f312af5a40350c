// The decoders behind cg_image_read. Each may leave a half-read image for its caller to release, and words a failure
// without the file's name.
#pragma once
#include "client/formats/image/image.h"
#include "client/formats/input/input.h"

cg_status cg_decode_png(const cg_input *input, cg_image *image, cg_error *err);
cg_status cg_decode_jpeg(const cg_input *input, cg_image *image, cg_error *err);
cg_status cg_decode_pnm(const cg_input *input, cg_image *image, cg_error *err);
