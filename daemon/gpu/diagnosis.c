#include "gpu/diagnosis.h"

#include "gpu/choice.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NVIDIA_VENDOR = 0x10de, AMD_VENDOR = 0x1002, INTEL_VENDOR = 0x8086, DISPLAY_CLASS = 0x03 };

typedef struct inquiry {
    const char *root;
    cg_finding_sink report;
    void *context;
    int count;
} inquiry;

static void find(inquiry *q, const char *problem, const char *advice)
{
    q->report(q->context, problem, advice);
    q->count++;
}

static glob_t list(const inquiry *q, const char *pattern)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s%s", q->root, pattern);
    glob_t found = {0};
    glob(path, GLOB_BRACE, NULL, &found);
    return found;
}

static bool exists(const inquiry *q, const char *pattern)
{
    glob_t found = list(q, pattern);
    bool any = found.gl_pathc > 0;
    globfree(&found);
    return any;
}

static long read_code(const char *folder, const char *name)
{
    char path[PATH_MAX], line[32];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    long code = fgets(line, sizeof line, file) ? strtol(line, NULL, 16) : 0;
    (void)fclose(file);
    return code;
}

static bool has_card(const inquiry *q, long vendor)
{
    glob_t slots = list(q, "/sys/bus/pci/devices/*");
    bool any = false;
    for (size_t i = 0; i < slots.gl_pathc && !any; i++)
        any = read_code(slots.gl_pathv[i], "class") >> 16 == DISPLAY_CLASS &&
              read_code(slots.gl_pathv[i], "vendor") == vendor;
    globfree(&slots);
    return any;
}

// One that opens is enough: a scheduler closes the others on purpose.
static void check_nodes(inquiry *q, const char *pattern)
{
    glob_t nodes = list(q, pattern);
    char problem[256];
    (void)snprintf(problem, sizeof problem, "the daemon sees no %s", pattern);
    bool opens = false;
    for (size_t i = 0; i < nodes.gl_pathc && !opens; i++) {
        int descriptor = open(nodes.gl_pathv[i], O_RDWR | O_CLOEXEC);
        opens = descriptor >= 0;
        if (opens)
            close(descriptor);
        else
            (void)snprintf(problem, sizeof problem, "the daemon cannot open %s: %s", nodes.gl_pathv[i],
                           strerror(errno));
    }
    if (!opens)
        find(q, problem,
             nodes.gl_pathc > 0
                 ? "add its user to the group of that file, usually video or render; in a batch job, ask for a GPU"
                 : "pass the GPU into the container; with NVIDIA's driver, nvidia-smi run as root makes the files");
    globfree(&nodes);
}

static void check_nvidia(inquiry *q)
{
    const char *graphics_advice =
        "install the driver's graphics part (libegl-nvidia0 on Debian, libnvidia-gl-VERSION on "
        "Ubuntu); in a container set NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics";
    if (!exists(q, "{/proc/driver/nvidia/version,/dev/nvidiactl}")) {
        find(q, "there is an NVIDIA card, but NVIDIA's kernel module is not loaded",
             "install the driver (nvidia-driver on Debian, `ubuntu-drivers install` on Ubuntu) and reboot");
        return;
    }
    check_nodes(q, "/dev/nvidiactl");
    check_nodes(q, "/dev/nvidia[0-9]*");
    const char *named = getenv("__EGL_VENDOR_LIBRARY_FILENAMES");
    if (named && !strstr(named, "nvidia"))
        find(q, "__EGL_VENDOR_LIBRARY_FILENAMES does not name NVIDIA's driver", "unset it, or add 10_nvidia.json");
    else if (!named && getenv("__EGL_VENDOR_LIBRARY_DIRS"))
        find(q, "NVIDIA's EGL library, libEGL_nvidia.so.0, did not load", graphics_advice);
    else if (!named && !exists(q, "{/usr/share,/etc}/glvnd/egl_vendor.d/*nvidia*.json"))
        find(q, "NVIDIA's EGL library is not registered in /usr/share/glvnd/egl_vendor.d", graphics_advice);
}

// There the card is reached through Direct3D, by Mesa's driver, whoever made it.
static void check_wsl(inquiry *q, const char *refusals)
{
    if (strstr(refusals, CG_OLD_OPENGL))
        find(q, refusals, "under WSL 2, Mesa offers OpenGL 4.5 from version 24: install that, as in Ubuntu 24.04");
    else if (!exists(q, "/usr/lib*/{,*/}dri/d3d12_dri.so"))
        find(q, "under WSL 2 the GPU is reached through Mesa's d3d12 driver, which is not installed",
             "install libgl1-mesa-dri and libegl-mesa0, of version 24 or later; a card maker's Linux driver does not "
             "work");
    else
        find(q, "under WSL 2, Mesa has not taken its d3d12 driver",
             "with Mesa 24 or later, start the daemon with GALLIUM_DRIVER=d3d12, and with a part of the card's name in "
             "MESA_D3D12_DEFAULT_ADAPTER_NAME");
}

int cg_gpu_diagnose(const char *root, const char *refusals, cg_finding_sink report, void *context)
{
    inquiry q = {root, report, context, 0};
    if (exists(&q, "/dev/dxg"))
        check_wsl(&q, refusals);
    else if (strstr(refusals, CG_OLD_OPENGL))
        find(&q, refusals,
             strstr(refusals, "Mesa")
                 ? "cgd needs OpenGL 4.5: install a newer Mesa, such as from your system's backports"
                 : "cgd needs OpenGL 4.5: install a newer driver");
    else if (has_card(&q, NVIDIA_VENDOR) || exists(&q, "/dev/nvidiactl"))
        check_nvidia(&q);
    else if (has_card(&q, AMD_VENDOR) || has_card(&q, INTEL_VENDOR) || exists(&q, "/dev/dri/renderD*"))
        check_nodes(&q, "/dev/dri/renderD*");
    else
        find(&q, "this machine shows no GPU",
             "jobs run on the CPU; if this is a container or a virtual machine, pass the card into it");
    if (!exists(&q, "{/usr/share,/etc}/glvnd/egl_vendor.d/*.json") && !getenv("__EGL_VENDOR_LIBRARY_FILENAMES"))
        find(&q, "no EGL driver is installed", "install the card's driver, or libegl-mesa0 and libgl1-mesa-dri");
    return q.count;
}
