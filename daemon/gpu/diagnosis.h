// Looks at the machine for the usual reasons why a GPU cannot be reached through EGL.
#pragma once

typedef void (*cg_finding_sink)(void *context, const char *problem, const char *advice);

// Reports what it finds, as this process sees it, and returns how many. `root` is "" for the real files, and
// `refusals` says why the devices that EGL listed were passed over.
int cg_gpu_diagnose(const char *root, const char *refusals, cg_finding_sink report, void *context);
