// One frame of a simulation, as it lies in a chunk from the daemon.
#pragma once
#include "client/cli/client.h"

// The arrays are borrowed from the chunk, each [ny][nx] from the bottom row up.
typedef struct cg_flow_frame {
    int nx, ny;
    double time_s, cell_m, speed_scale_m_s;
    bool is_open;        // liquid enters or leaves the box
    const uint8_t *fill; // in percent, or CG_FILL_SOLID
    const float *u, *v;
    const float *pressure; // NULL unless it was asked for
} cg_flow_frame;

cg_status cg_flow_frame_read(const cg_reply *chunk, cg_flow_frame *frame, cg_error *err);
