#include "client/formats/wavelet/saved.h"

#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/formats/formats.h"
#include "client/formats/npz.h"
#include "shaders/wavelet/layout.h"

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

static cg_status send_setting(const cg_input *file, int setting, cg_writer *params, cg_error *err)
{
    const char *param = settings[setting].param;
    cg_array array;
    double values[2];
    CG_TRY(cg_npy_open(file, &array, err));
    if (array.count != (setting == FILTER ? 2 : 1) || cg_array_to_doubles(&array, param, values, err) != CG_OK ||
        (setting == FILTER && *values != 5 && *values != 9))
        return cg_fail(err, CG_ERR_INPUT, "%s has an array '%s' that is no such setting", file->path, param);
    if (setting == FILTER)
        cg_write_string(params, param, *values == 5 ? "5/3" : "9/7");
    else if (setting == BITS && *values == CG_WAVELET_REAL_BITS)
        cg_write_bool(params, "real", true);
    else if (setting == COLOUR_TRANSFORM)
        cg_write_bool(params, param, *values != 0);
    else
        cg_write_double(params, param, *values);
    return CG_OK;
}

cg_status cg_saved_wavelet_send(const cg_input *input, const cg_arguments *arguments, cg_writer *params, cg_error *err)
{
    cg_input file;
    for (int i = 0; i < SETTINGS; i++) {
        if (cg_option_given(arguments, settings[i].option) || (i == BITS && cg_option_given(arguments, "real")))
            continue;
        CG_TRY(cg_npz_unpack(input, settings[i].param, &file, err));
        const cg_status status = file.bytes ? send_setting(&file, i, params, err) : CG_OK;
        cg_input_release(&file);
        CG_TRY(status);
    }
    CG_TRY(cg_npz_unpack(input, "coefficients", &file, err));
    const cg_status status = file.bytes ? cg_npy_send(&file, params, "coefficients", err)
                                        : cg_fail(err, CG_ERR_INPUT, "%s has no array 'coefficients'", input->path);
    cg_input_release(&file);
    return status;
}
