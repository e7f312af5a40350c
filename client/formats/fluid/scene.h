// A scene's file, with the images that it names.
#pragma once
#include "client/cli/client.h"

// Writes the param `scene` from a file or the name of a built-in one. Each shape's `image`, whose path is relative to
// the file, becomes the `mask` of its dark pixels.
cg_status cg_flow_scene_write(cg_client *client, const char *name, cg_writer *params);
