#include "client/formats/fluid/frame.h"

#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "proto/array.h"

// The first plane that is found sets the frame's size. NULL if it is absent or does not fit.
static const void *find_plane(const cg_reply *chunk, const char *path, cg_dtype dtype, cg_flow_frame *frame)
{
    const cJSON *json = cg_json_at(chunk->json, path);
    cg_array array;
    cg_error ignored;
    if (!json || cg_array_open(json, chunk->payload, path, &array, &ignored) != CG_OK || array.shape.rank != 2 ||
        array.count == 0 || array.count > INT32_MAX)
        return NULL;
    if (frame->nx == 0) {
        frame->ny = (int)array.shape.size[0];
        frame->nx = (int)array.shape.size[1];
    }
    const bool fits = array.shape.size[0] == (size_t)frame->ny && array.shape.size[1] == (size_t)frame->nx;
    return fits ? cg_array_in_place(&array, dtype) : NULL;
}

cg_status cg_flow_frame_read(const cg_reply *chunk, cg_flow_frame *frame, cg_error *err)
{
    const cJSON *json = cg_json_at(chunk->json, "frame");
    *frame = (cg_flow_frame){.time_s = cg_member_number(json, "time"),
                             .cell_m = cg_member_number(json, "cell_size"),
                             .speed_scale_m_s = cg_member_number(json, "speed_scale"),
                             .is_open = cJSON_IsTrue(cg_json_at(json, "open"))};
    frame->fill = find_plane(chunk, "frame.fill", CG_U8, frame);
    frame->u = find_plane(chunk, "frame.u", CG_F32, frame);
    frame->v = find_plane(chunk, "frame.v", CG_F32, frame);
    frame->pressure = find_plane(chunk, "frame.pressure", CG_F32, frame);
    if (!frame->fill || !frame->u || !frame->v)
        return cg_fail(err, CG_ERR_SYSTEM, "the daemon sent a frame without its fields");
    return CG_OK;
}
