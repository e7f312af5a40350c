// A flow for ParaView: a folder with a VTK image file for each frame, and flow.pvd, which lists them by time.
#pragma once
#include "client/cli/output/output.h"
#include "client/formats/fluid/frame.h"

#include <limits.h>

// The caller zeroes it.
typedef struct cg_vtk {
    const cg_arguments *arguments;
    const char *folder; // borrowed
    bool made_folder;
    char index_path[PATH_MAX];
    cg_output index;
    int count;
} cg_vtk;

cg_status cg_vtk_open(cg_vtk *vtk, const cg_arguments *arguments, const char *folder,
                      cg_error *err); // makes the folder if it is missing

// The first frame removes those that an earlier run left in the folder.
cg_status cg_vtk_add(cg_vtk *vtk, const cg_flow_frame *frame, cg_error *err);

// Writes the index if there is any frame, even of a run that failed, and otherwise leaves nothing behind. Accepts a
// zeroed one.
cg_status cg_vtk_close(cg_vtk *vtk, cg_error *err);
