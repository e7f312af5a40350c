// The result of wavelet.transform: the coefficients, or after an inverse transform the image.
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/formats/formats.h"
#include "client/formats/npy.h"
#include "client/formats/wavelet/bands.h"

#include <string.h>

static bool is_inverse(const cg_reply *reply)
{
    return cg_json_at(reply->json, "image") != NULL;
}

static cg_status open_array(const cg_reply *reply, cg_array *array, cg_error *err)
{
    const char *key = is_inverse(reply) ? "image" : "coefficients";
    return cg_array_open(cg_json_at(reply->json, key), reply->payload, key, array, err);
}

static cg_status write_picture(FILE *stream, const cJSON *result, const cg_array *array, bool inverse, cg_error *err)
{
    if (cg_member_number(result, "frames") != 1)
        return cg_fail(err, CG_ERR_INPUT, "a .png holds one frame: write several to a .npy file");
    if (inverse && cJSON_IsTrue(cg_json_at(result, "real")))
        return cg_fail(err, CG_ERR_INPUT, "a .png cannot hold real numbers: write the image to a .npy file");
    cg_image picture;
    CG_TRY(cg_image_create(&picture, (int)cg_member_number(result, "width"), (int)cg_member_number(result, "height"),
                           (int)cg_member_number(result, "channels"),
                           inverse ? (int)cg_member_number(result, "bits") : 8, err));
    if (inverse)
        memcpy(picture.samples, array->data, cg_image_bytes(&picture));
    else
        cg_draw_bands(&picture, result, array);
    const cg_status status = cg_image_write_png(&picture, stream, err);
    cg_image_release(&picture);
    return status;
}

cg_status cg_coefficients_write_png(const cg_reply *reply, FILE *stream, cg_error *err)
{
    cg_array array;
    CG_TRY(open_array(reply, &array, err));
    return write_picture(stream, reply->json, &array, is_inverse(reply), err);
}

cg_status cg_coefficients_write_npy(const cg_reply *reply, FILE *stream, cg_error *err)
{
    cg_array array;
    CG_TRY(open_array(reply, &array, err));
    cg_npy_write(stream, &array);
    return CG_OK;
}
