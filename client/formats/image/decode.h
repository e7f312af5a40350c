// The decoders behind cg_image_read. Each may leave a half-read image for its caller to release, and words a failure
// without the file's name.
#pragma once
#include "client/formats/image/image.h"
#include "client/formats/input/input.h"

cg_status cg_decode_png(const cg_input *input, cg_image *image, cg_error *err);
cg_status cg_decode_jpeg(const cg_input *input, cg_image *image, cg_error *err);
cg_status cg_decode_pnm(const cg_input *input, cg_image *image, cg_error *err);
// *page_at is 0 for the first page, and is set to where the next lies, or to 0.
cg_status cg_decode_tiff(const cg_input *input, uint64_t *page_at, cg_image *image, cg_error *err);

int cg_exif_orientation(const void *data, size_t size_bytes); // of a JPEG file or an EXIF block; 0 if it has none
cg_status cg_image_orient(cg_image *image, cg_error *err);    // turns it upright
