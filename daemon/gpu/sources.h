// The kernels' text, which shaders/shaders.mk builds into the daemon.
#pragma once

typedef struct cg_source {
    const char *name;          // the path under shaders/, without ".comp"
    const unsigned char *text; // includes expanded; ends in NUL
} cg_source;

extern const cg_source cg_sources[]; // ends with a NULL name
