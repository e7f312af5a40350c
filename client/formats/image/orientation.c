// A camera stores a picture as its sensor lay, and notes in EXIF how to turn it.
#include "client/formats/image/decode.h"

#include <libexif/exif-data.h>
#include <stdlib.h>
#include <string.h>

int cg_exif_orientation(const void *data, size_t size_bytes)
{
    ExifData *exif = exif_data_new_from_data(data, (unsigned)size_bytes);
    const ExifEntry *entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : NULL;
    const int orientation = entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2
                                ? exif_get_short(entry->data, exif_data_get_byte_order(exif))
                                : 0;
    exif_data_unref(exif);
    return orientation;
}

cg_status cg_image_orient(cg_image *image, cg_error *err)
{
    // By orientation, from 1: whether the stored columns run right to left, and the stored rows bottom to top.
    static const bool flips_x[] = {0, 1, 1, 0, 0, 0, 1, 1}, flips_y[] = {0, 0, 1, 1, 0, 1, 1, 0};
    if (!cg_image_is_turned(image))
        return CG_OK;
    const int kind = image->orientation - 1;
    const bool swaps = kind >= 4;
    cg_image upright;
    CG_TRY(cg_image_create(&upright, swaps ? image->height : image->width, swaps ? image->width : image->height,
                           image->channels, image->bits, err));
    const size_t width = (size_t)image->width, height = (size_t)image->height;
    const size_t pixel_bytes = cg_image_bytes(image) / width / height;
    const char *from = image->samples;
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++, from += pixel_bytes) {
            const size_t u = flips_x[kind] ? width - 1 - x : x, v = flips_y[kind] ? height - 1 - y : y;
            memcpy((char *)upright.samples + (swaps ? u * height + v : v * width + u) * pixel_bytes, from, pixel_bytes);
        }
    }
    cg_image_release(image);
    *image = upright;
    return CG_OK;
}
