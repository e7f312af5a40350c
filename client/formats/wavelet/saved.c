#include "client/formats/wavelet/saved.h"

#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/formats/formats.h"
#include "client/formats/npz.h"
#include "shaders/wavelet/layout.h"

#include <math.h>

enum { FILTER, LEVELS, BITS, TILE_WIDTH, TILE_HEIGHT, COLOUR_TRANSFORM, SETTINGS };
static const struct {
    const char *param, *option;
} settings[SETTINGS] = {{"filter", "filter"},   {"levels", "levels"},    {"bits", "bits"},
                        {"tile_width", "tile"}, {"tile_height", "tile"}, {"colour_transform", "colour-transform"}};

cg_status cg_coefficients_write_npz(const cg_reply *reply, FILE *stream, cg_error *err)
{
    const char *key = cg_json_at(reply->json, "image") ? "image" : "coefficients";
    cg_named_array arrays[SETTINGS + 1] = {[SETTINGS].name = key};
    CG_TRY(cg_array_open(cg_json_at(reply->json, key), reply->payload, key, &arrays[SETTINGS].array, err));
    int32_t values[SETTINGS][2];
    for (int i = 0; i < SETTINGS; i++) {
        const cJSON *value = cg_json_at(reply->json, settings[i].param);
        const bool is_reversible = i == FILTER && *cg_member_string(reply->json, "filter") == '5';
        values[i][0] = i == FILTER ? (is_reversible ? 5 : 9) : value ? value->valueint : 0;
        values[i][1] = values[i][0] - 2;
        const cg_shape shape = {i == FILTER, {2}};
        arrays[i] = (cg_named_array){
            settings[i].param,
            {.dtype = CG_I32, .shape = shape, .count = i == FILTER ? 2 : 1, .data = (void *)values[i]}};
    }
    return cg_npz_write(stream, arrays, SETTINGS + 1, err);
}

static cg_status send_setting(const cg_numpy_array *array, const char *path, int setting, cg_writer *params,
                              cg_error *err)
{
    const char *param = settings[setting].param;
    const double value = array->count == (setting == FILTER ? 2 : 1) ? cg_numpy_at(array, 0) : NAN;
    if (!isfinite(value) || (setting == FILTER && value != 5 && value != 9))
        return cg_fail(err, CG_ERR_INPUT, "%s has an array '%s' that is no such setting", path, param);
    if (setting == FILTER)
        cg_write_string(params, param, value == 5 ? "5/3" : "9/7");
    else if (setting == BITS && value == CG_WAVELET_REAL_BITS)
        cg_write_bool(params, "real", true);
    else if (setting == COLOUR_TRANSFORM)
        cg_write_bool(params, param, value != 0);
    else
        cg_write_double(params, param, value);
    return CG_OK;
}

// `member` is a setting, or SETTINGS for the coefficients.
static cg_status send_member(const cg_input *input, int member, cg_writer *params, cg_error *err)
{
    const char *name = member < SETTINGS ? settings[member].param : "coefficients";
    cg_numpy_array array;
    cg_status status = CG_OK;
    if (cg_npz_read(input->bytes, input->size_bytes, name, &(cg_task){0}, &array, err) != CG_OK)
        status = cg_npy_blame(input->path, err);
    else if (member < SETTINGS)
        status = array.data ? send_setting(&array, input->path, member, params, err) : CG_OK;
    else if (array.data)
        status = cg_npy_send_array(&array, input->path, params, name, err);
    else
        status = cg_fail(err, CG_ERR_INPUT, "%s has no array 'coefficients'", input->path);
    cg_numpy_release(&array);
    return status;
}

cg_status cg_saved_wavelet_send(const cg_input *input, const cg_arguments *arguments, cg_writer *params, cg_error *err)
{
    for (int i = 0; i < SETTINGS; i++)
        if (!cg_option_given(arguments, settings[i].option) && !(i == BITS && cg_option_given(arguments, "real")))
            CG_TRY(send_member(input, i, params, err));
    return send_member(input, SETTINGS, params, err);
}
