#include "client/formats/image/image.h"

#include "client/formats/image/decode.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

size_t cg_image_bytes(const cg_image *image)
{
    return (size_t)image->width * (size_t)image->height * (size_t)image->channels * (image->bits > 8 ? 2 : 1);
}

cg_status cg_image_create(cg_image *image, int width, int height, int channels, int bits, cg_error *err)
{
    *image = (cg_image){width, height, channels, bits, NULL};
    if (width < 1 || height < 1 || width > CG_IMAGE_MAX_SIDE || height > CG_IMAGE_MAX_SIDE ||
        (long)width * height > CG_IMAGE_MAX_PIXELS)
        return cg_fail(err, CG_ERR_INPUT, "an image has 1 to %d pixels a side and at most %d in all, not %d x %d",
                       CG_IMAGE_MAX_SIDE, CG_IMAGE_MAX_PIXELS, width, height);
    image->samples = calloc(cg_image_bytes(image), 1);
    return image->samples ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory for a %d x %d image", width, height);
}

void cg_image_release(cg_image *image)
{
    free(image->samples);
    *image = (cg_image){0};
}

static bool starts_with(const cg_input *input, const char *signature)
{
    return strncmp(input->bytes, signature, strlen(signature)) == 0;
}

static cg_status decode(const cg_input *input, cg_image *image, cg_error *err)
{
    if (starts_with(input, "\x89PNG"))
        return cg_decode_png(input, image, err);
    if (starts_with(input, "\xff\xd8"))
        return cg_decode_jpeg(input, image, err);
    if (starts_with(input, "P5") || starts_with(input, "P6"))
        return cg_decode_pnm(input, image, err);
    return cg_fail(err, CG_ERR_INPUT,
                   input->size_bytes ? "not a PNG, JPEG or binary PGM or PPM image" : "the image file is empty");
}

cg_status cg_image_read(cg_image *image, const char *path, cg_error *err)
{
    *image = (cg_image){0};
    cg_input input;
    CG_TRY(cg_input_read(&input, path, err));
    cg_error reason;
    const cg_status status = decode(&input, image, &reason);
    if (status != CG_OK) {
        cg_image_release(image);
        cg_fail(err, status, "%s: %s", input.path, reason.message);
    }
    cg_input_release(&input);
    return status;
}
