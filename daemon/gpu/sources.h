// The kernels' text, which shaders/shaders.mk builds into the daemon.
#pragma once

typedef struct cg_kernel_source {
    const char *name;          // the path under shaders/, without ".comp"
    const unsigned char *text; // includes expanded; ends in NUL
} cg_kernel_source;

extern const cg_kernel_source cg_kernel_sources[]; // ends with a NULL name
