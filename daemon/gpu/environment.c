#include "gpu/environment.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void offer_drivers(void)
{
    char program[PATH_MAX] = {0}, own[PATH_MAX + 32], folders[sizeof own + 64];
    if (readlink("/proc/self/exe", program, sizeof program - 1) <= 0)
        return;
    (void)snprintf(own, sizeof own, "%s/../egl_vendor.d", dirname(program));
    (void)snprintf(folders, sizeof folders, "/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d:%s", own);
    if (access(own, R_OK) == 0)
        setenv("__EGL_VENDOR_LIBRARY_DIRS", folders, false);
}

void cg_gpu_prepare_environment(cg_gpu_options *options)
{
    // The text is the process's own from its start, and outlasts the variable.
    options->visible_cards = getenv("CUDA_VISIBLE_DEVICES");
    unsetenv("CUDA_VISIBLE_DEVICES");
    offer_drivers();
}
