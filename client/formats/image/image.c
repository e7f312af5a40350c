#include "client/formats/image/image.h"

#include "client/formats/image/decode.h"

#include <stdlib.h>
#include <string.h>

size_t cg_image_bytes(const cg_image *image)
{
    return (size_t)image->width * (size_t)image->height * (size_t)image->channels *
           (image->bits > 16  ? 4
            : image->bits > 8 ? 2
                              : 1);
}

cg_status cg_image_create(cg_image *image, int width, int height, int channels, int bits, cg_error *err)
{
    *image = (cg_image){width, height, channels, bits, NULL, 0};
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

static cg_status decode(const cg_input *input, uint64_t *page_at, cg_image *image, cg_error *err)
{
    if (starts_with(input, "\x89PNG"))
        return cg_decode_png(input, image, err);
    if (starts_with(input, "\xff\xd8"))
        return cg_decode_jpeg(input, image, err);
    if (starts_with(input, "II") || starts_with(input, "MM"))
        return cg_decode_tiff(input, page_at, image, err);
    if (starts_with(input, "P5") || starts_with(input, "P6"))
        return cg_decode_pnm(input, image, err);
    return cg_fail(err, CG_ERR_INPUT,
                   input->size_bytes ? "not a PNG, JPEG, TIFF or binary PGM or PPM image" : "the image file is empty");
}

static cg_status read_page(cg_image_pages *pages, const char *path, cg_image *image, cg_error *err)
{
    *image = (cg_image){0};
    if (!pages->next_at) {
        cg_input_release(&pages->input);
        CG_TRY(cg_input_read(&pages->input, path, err));
    }
    cg_error reason;
    cg_status status = decode(&pages->input, &pages->next_at, image, &reason);
    if (status == CG_OK && pages->orients)
        status = cg_image_orient(image, &reason);
    if (status != CG_OK) {
        cg_image_release(image);
        cg_fail(err, status, "%s: %s", pages->input.path, reason.message);
    }
    return status;
}

cg_status cg_image_pages_next(cg_image_pages *pages, const char *path, cg_image *image, cg_error *err)
{
    CG_TRY(read_page(pages, path, image, err));
    if (cg_image_is_turned(image) && !pages->has_noted) {
        pages->has_noted = true;
        fprintf(stderr,
                "cgctl: note: %s is taken as it is stored, though its EXIF orientation (%d) has viewers turn it; "
                "--orient turns it upright\n",
                pages->input.path, image->orientation);
    }
    return CG_OK;
}

void cg_image_pages_release(cg_image_pages *pages)
{
    cg_input_release(&pages->input);
}

cg_status cg_image_read(cg_image *image, const char *path, cg_error *err)
{
    cg_image_pages pages = {0};
    const cg_status status = read_page(&pages, path, image, err);
    cg_image_pages_release(&pages);
    return status;
}
