// Finds a device through EGL, with no window system, and opens an OpenGL 4.5 context on it.
#include "gpu/context.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_DEVICES = 32 };
enum { RANK_SOFTWARE, RANK_HARDWARE, RANK_DISCRETE };

static int rank_device(EGLDeviceEXT device)
{
    PFNEGLQUERYDEVICESTRINGEXTPROC query = (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    const char *extensions = query ? query(device, EGL_EXTENSIONS) : NULL;
    if (!extensions)
        return RANK_HARDWARE;
    if (strstr(extensions, "EGL_MESA_device_software"))
        return RANK_SOFTWARE;
    return strstr(extensions, "EGL_NV_device_cuda") ? RANK_DISCRETE : RANK_HARDWARE;
}

static size_t usable_memory_bytes(bool software)
{
    if (software)
        return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE) / 4;
    GLint free_kib[4] = {0};
    if (GLEW_NVX_gpu_memory_info)
        glGetIntegerv(GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX, free_kib);
    else if (GLEW_ATI_meminfo)
        glGetIntegerv(GL_VBO_FREE_MEMORY_ATI, free_kib);
    return free_kib[0] > 0 ? (size_t)free_kib[0] * 1024 / 10 * 8 : (size_t)1 << 30;
}

static void describe_device(cg_gl *gl)
{
    cg_device *device = &gl->device;
    const char *renderer = (const char *)glGetString(GL_RENDERER);
    snprintf(device->name, sizeof device->name, "%s", renderer ? renderer : "unnamed device");
    device->software =
        strstr(device->name, "llvmpipe") || strstr(device->name, "softpipe") || strstr(device->name, "SwiftShader");
    GLint64 size_bytes = 0;
    glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &size_bytes);
    // Kernels index with 32-bit integers.
    device->max_block_bytes = (size_t)(size_bytes > 0 && size_bytes < INT32_MAX ? size_bytes : INT32_MAX) / 256 * 256;
    glGetInteger64v(GL_MAX_UNIFORM_BLOCK_SIZE, &size_bytes);
    gl->max_uniform_bytes = (size_t)size_bytes;
    glGetIntegerv(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS, &device->max_group_size);
    glGetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_COUNT, 0, &device->max_groups);
    device->memory_bytes = usable_memory_bytes(device->software);
    device->multiprocessors = device->software ? (int)sysconf(_SC_NPROCESSORS_ONLN) : 48;
    if (GLEW_NV_shader_thread_group)
        glGetIntegerv(GL_SM_COUNT_NV, &device->multiprocessors);
}

// Returns NULL, or what the device lacks.
static const char *open_context(cg_gl *gl, EGLDeviceEXT device)
{
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    if (display == EGL_NO_DISPLAY || !eglInitialize(display, NULL, NULL))
        return "its driver did not start";
    gl->egl_display = display;
    // Version 4.5 includes compute shaders and double precision.
    const EGLint attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION,           4,       EGL_CONTEXT_MINOR_VERSION, 5, EGL_CONTEXT_OPENGL_PROFILE_MASK,
        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};
    if (eglBindAPI(EGL_OPENGL_API))
        gl->egl_context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    if (!gl->egl_context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl->egl_context))
        return "no OpenGL 4.5 with double precision";
    // A GLEW built for GLX loads every function and only then misses its X display.
    GLenum loaded = glewInit();
    if ((loaded != GLEW_OK && loaded != GLEW_ERROR_NO_GLX_DISPLAY) || !GLEW_VERSION_4_5)
        return "the OpenGL functions did not load";
    describe_device(gl);
    glGetError();
    return NULL;
}

static bool is_wanted(const char *wanted, int index, const char *name)
{
    char number[16];
    snprintf(number, sizeof number, "%d", index);
    // No machine has a hundred devices, so a longer number is part of a name, like "4090".
    bool by_index = strlen(wanted) <= 2 && strspn(wanted, "0123456789") == strlen(wanted);
    return by_index ? strcmp(wanted, number) == 0 : strcasestr(name, wanted) != NULL;
}

cg_status cg_device_open(cg_gl *gl, const char *wanted, cg_error *err)
{
    PFNEGLQUERYDEVICESEXTPROC query = (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    if (!query || !query(MAX_DEVICES, devices, &count) || count == 0)
        return cg_fail(err, CG_ERR_UNAVAILABLE, "EGL finds no device: install the GPU's driver, or Mesa");

    char seen[400] = "";
    for (int rank = RANK_DISCRETE; rank >= RANK_SOFTWARE; rank--) {
        for (int i = 0; i < count; i++) {
            if (rank_device(devices[i]) != rank)
                continue;
            const char *lack = open_context(gl, devices[i]);
            if (!lack && (!wanted || is_wanted(wanted, i, gl->device.name)))
                return CG_OK;
            size_t used = strlen(seen);
            snprintf(seen + used, sizeof seen - used, "%s%d: %s", used ? "; " : "", i, lack ? lack : gl->device.name);
            cg_device_close(gl);
        }
    }
    if (wanted)
        return cg_fail(err, CG_ERR_UNAVAILABLE, "no usable device matches '%s' (%s)", wanted, seen);
    return cg_fail(err, CG_ERR_UNAVAILABLE, "no usable device (%s)", seen);
}

void cg_device_close(cg_gl *gl)
{
    if (gl->egl_context) {
        eglMakeCurrent(gl->egl_display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(gl->egl_display, gl->egl_context);
    }
    if (gl->egl_display)
        eglTerminate(gl->egl_display);
    eglReleaseThread();
    gl->egl_context = NULL;
    gl->egl_display = NULL;
}
