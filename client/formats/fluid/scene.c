#include "client/formats/fluid/scene.h"

#include "client/cli/json.h"
#include "client/cli/output/overwrite.h"
#include "client/formats/image/image.h"
#include "client/formats/input/input.h"

#include <limits.h>
#include <string.h>

typedef struct scene_file {
    const char *path;
    const cg_arguments *arguments;
    cg_writer *params;
} scene_file;

// Below half of white, by the luma of ITU-R BT.601.
static bool is_dark(const cg_image *image, size_t pixel)
{
    static const int thousandths[3] = {299, 587, 114};
    int luma = 0;
    for (size_t k = 0; k < 3; k++) {
        const size_t at = image->channels == 1 ? pixel : 3 * pixel + k;
        luma +=
            thousandths[k] * (image->bits == 8 ? ((uint8_t *)image->samples)[at] : ((uint16_t *)image->samples)[at]);
    }
    return 2 * luma < 1000 * ((1 << image->bits) - 1);
}

static cg_status write_dark_pixels(const cg_image *image, const char *path, cg_writer *params, cg_error *err)
{
    const size_t pixels = (size_t)image->width * (size_t)image->height;
    uint8_t *mask =
        cg_write_reference(params, "mask", CG_U8, (cg_shape){2, {(size_t)image->height, (size_t)image->width}});
    if (!mask)
        return cg_fail(err, CG_ERR_INPUT, "%s is too large to send", path);
    size_t dark = 0;
    for (size_t pixel = 0; pixel < pixels; pixel++)
        dark += mask[pixel] = is_dark(image, pixel);
    if (dark == 0 || dark == pixels)
        return cg_fail(err, CG_ERR_INPUT,
                       "%s is all %s: draw the shape dark on a light background that is not transparent", path,
                       dark ? "dark" : "light");
    return CG_OK;
}

static cg_status write_image(const scene_file *file, const char *name, cg_error *err)
{
    char path[PATH_MAX];
    const int folder_length = name[0] == '/' ? 0 : (int)(basename(file->path) - file->path);
    if (snprintf(path, sizeof path, "%.*s%s", folder_length, file->path, name) >= PATH_MAX)
        return cg_fail(err, CG_ERR_INPUT, "the name of an image is too long");
    CG_TRY(cg_refuse_overwrite(file->arguments, path, err));
    cg_image image = {0};
    cg_status status = cg_image_read(&image, path, err);
    if (status == CG_OK)
        status = write_dark_pixels(&image, path, file->params, err);
    cg_image_release(&image);
    return status;
}

// Shapes are the objects in the scene's lists. Whatever is malformed is passed on, for the daemon to name.
static cg_status write_value(const scene_file *file, const char *key, const cJSON *json, int depth, cg_error *err)
{
    enum { SHAPE_MEMBER_DEPTH = 3 };
    if (depth == SHAPE_MEMBER_DEPTH && key && strcmp(key, "image") == 0)
        return cJSON_IsString(json) ? write_image(file, json->valuestring, err)
                                    : cg_fail(err, CG_ERR_INPUT, "a shape's image must be the name of a file");
    if (depth == SHAPE_MEMBER_DEPTH || !json->child) {
        cg_write_json(file->params, key, json, (cg_payload){0});
        return CG_OK;
    }
    (cJSON_IsArray(json) ? cg_write_list : cg_write_object)(file->params, key);
    for (const cJSON *child = json->child; child; child = child->next)
        CG_TRY(write_value(file, child->string, child, depth + 1, err));
    cg_write_end(file->params);
    return CG_OK;
}

static cg_status write_text(const scene_file *file, const cg_input *input, cg_error *err)
{
    const char *end = input->bytes;
    cJSON *scene = cJSON_ParseWithLengthOpts(input->bytes, input->size_bytes + 1, &end, true);
    int line = 1;
    for (const char *at = input->bytes; !scene && at < end; at++)
        line += *at == '\n';
    const cg_status status =
        cJSON_IsObject(scene)
            ? write_value(file, "scene", scene, 0, err)
            : cg_fail_line(err, line, scene ? "a scene must be a JSON object" : "the scene is not valid JSON");
    cJSON_Delete(scene);
    return status;
}

static bool is_built_in(const char *name)
{
    return strcmp(name, "cavity") == 0 || strcmp(name, "dam-break") == 0 || strcmp(name, "cylinder") == 0;
}

cg_status cg_flow_scene_write(cg_client *client, const char *name, cg_writer *params)
{
    if (is_built_in(name)) {
        cg_write_string(params, "scene", name);
        return CG_OK;
    }
    cg_input input;
    cg_status status = cg_input_read(&input, name, &client->err);
    if (status != CG_OK && !strpbrk(name, "./"))
        return cg_fail(&client->err, status,
                       "'%s' is neither a readable file nor a built-in scene: cavity, dam-break or cylinder", name);
    CG_TRY(status);
    client->blamed_path = input.path;
    status = write_text(&(scene_file){name, &client->arguments, params}, &input, &client->err);
    cg_input_release(&input);
    return status;
}
