// Finds a device through EGL, with no window system, and opens an OpenGL 4.5 context on it.
#include "gpu/choice.h"
#include "gpu/context.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cg_listed_device list_device(EGLDeviceEXT device, bool needs_cuda_index)
{
    PFNEGLQUERYDEVICESTRINGEXTPROC query = (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    const char *extensions = query ? query(device, EGL_EXTENSIONS) : NULL;
    if (extensions && strstr(extensions, "EGL_MESA_device_software"))
        return (cg_listed_device){CG_FAMILY_SOFTWARE, -1};
    if (!extensions || !strstr(extensions, "EGL_NV_device_cuda"))
        return (cg_listed_device){CG_FAMILY_OTHER, -1};
    // Asking starts CUDA, which takes a while.
    PFNEGLQUERYDEVICEATTRIBEXTPROC ask = (PFNEGLQUERYDEVICEATTRIBEXTPROC)eglGetProcAddress("eglQueryDeviceAttribEXT");
    EGLAttrib index = -1;
    return (cg_listed_device){CG_FAMILY_NVIDIA,
                              needs_cuda_index && ask && ask(device, EGL_CUDA_DEVICE_NV, &index) ? (int)index : -1};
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

// In the form that nvidia-smi prints.
static void read_uuid(char *text, size_t size)
{
    GLubyte b[GL_UUID_SIZE_EXT] = {0};
    *text = '\0';
    if (!GLEW_EXT_memory_object)
        return;
    glGetUnsignedBytei_vEXT(GL_DEVICE_UUID_EXT, 0, b);
    int used = snprintf(text, size, "GPU");
    for (int i = 0; i < GL_UUID_SIZE_EXT; i++)
        used += snprintf(text + used, size - (size_t)used, i % 2 == 0 && i != 2 && i <= 10 ? "-%02x" : "%02x", b[i]);
}

static void read_text(GLenum which, char *text, size_t size)
{
    const char *given = (const char *)glGetString(which);
    snprintf(text, size, "%s", given ? given : "unnamed");
}

static void describe_device(cg_gl *gl)
{
    cg_device *device = &gl->device;
    read_uuid(device->uuid, sizeof device->uuid);
    read_text(GL_RENDERER, device->name, sizeof device->name);
    read_text(GL_VERSION, device->driver, sizeof device->driver);
    device->software =
        strstr(device->name, "llvmpipe") || strstr(device->name, "softpipe") || strstr(device->name, "SwiftShader");
    GLint64 size_bytes = 0;
    glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &size_bytes);
    // Kernels index with 32-bit integers.
    device->max_block_bytes = (size_t)(size_bytes > 0 && size_bytes < INT32_MAX ? size_bytes : INT32_MAX) / 256 * 256;
    glGetInteger64v(GL_MAX_UNIFORM_BLOCK_SIZE, &size_bytes);
    gl->max_uniform_bytes = (size_t)size_bytes;
    glGetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_COUNT, 0, &device->max_groups);
    device->memory_bytes = usable_memory_bytes(device->software);
    device->multiprocessors = device->software ? (int)sysconf(_SC_NPROCESSORS_ONLN) : 48;
    if (GLEW_NV_shader_thread_group)
        glGetIntegerv(GL_SM_COUNT_NV, &device->multiprocessors);
    glGetError();
}

// Version 4.5 includes compute shaders and double precision.
static EGLContext create_context(EGLDisplay display, EGLint reset_strategy)
{
    const EGLint attributes[][2] = {
        {EGL_CONTEXT_MAJOR_VERSION, 4},
        {EGL_CONTEXT_MINOR_VERSION, 5},
        {EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT},
        {reset_strategy ? EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY : EGL_NONE, reset_strategy},
        {EGL_NONE, EGL_NONE}};
    return eglBindAPI(EGL_OPENGL_API) ? eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, *attributes)
                                      : NULL;
}

// Returns NULL, or what the device lacks.
static const char *open_context(cg_gl *gl, EGLDeviceEXT device)
{
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    if (display == EGL_NO_DISPLAY || !eglInitialize(display, NULL, NULL))
        return "its driver did not start";
    gl->egl_device = device;
    gl->egl_display = display;
    gl->egl_context = create_context(display, EGL_LOSE_CONTEXT_ON_RESET);
    if (!gl->egl_context)
        gl->egl_context = create_context(display, 0);
    if (!gl->egl_context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl->egl_context))
        return "no OpenGL 4.5 with double precision";
    // A GLEW built for GLX loads every function and only then misses its X display.
    GLenum loaded = glewInit();
    if ((loaded != GLEW_OK && loaded != GLEW_ERROR_NO_GLX_DISPLAY) || !GLEW_VERSION_4_5)
        return "the OpenGL functions did not load";
    glGetError();
    return NULL;
}

typedef struct inspector {
    cg_gl *gl;
    EGLDeviceEXT devices[CG_MAX_DEVICES];
} inspector;

// For a driver that refused version 4.5: any context at all tells its name and what it does offer.
static void name_old_driver(cg_gl *gl, cg_inspection *out)
{
    if (!gl->egl_display || gl->egl_context)
        return;
    const EGLint core[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 2, EGL_NONE};
    gl->egl_context = eglCreateContext(gl->egl_display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, core);
    if (!gl->egl_context || !eglMakeCurrent(gl->egl_display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl->egl_context))
        return;
    char version[sizeof out->lack - sizeof CG_OLD_OPENGL];
    read_text(GL_RENDERER, out->name, sizeof out->name);
    read_text(GL_VERSION, version, sizeof version);
    snprintf(out->lack, sizeof out->lack, CG_OLD_OPENGL " %s", version);
}

// Leaves a usable device open, since it is likely to be the one chosen.
static void inspect(void *context, int index, cg_inspection *out)
{
    const inspector *devices = context;
    cg_gl *gl = devices->gl;
    cg_device_close(gl);
    const char *lack = open_context(gl, devices->devices[index]);
    if (lack) {
        snprintf(out->lack, sizeof out->lack, "%s", lack);
        name_old_driver(gl, out);
        cg_device_close(gl);
        return;
    }
    describe_device(gl);
    memcpy(out->name, gl->device.name, sizeof out->name);
    memcpy(out->uuid, gl->device.uuid, sizeof out->uuid);
    out->is_software = gl->device.software;
    out->emulates_doubles = !out->is_software && cg_kernels_emulate_doubles();
    GLint own_kib = 0;
    if (GLEW_NVX_gpu_memory_info)
        glGetIntegerv(GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX, &own_kib);
    // For Intel's integrated chips, Mesa may count the host's memory as their own.
    const bool is_shared = strstr(out->name, "Intel") && !strstr(out->name, "(DG2") && !strstr(out->name, "(BMG");
    out->own_memory_bytes = own_kib > 0 && !is_shared ? (size_t)own_kib * 1024 : 0;
}

cg_status cg_device_open(cg_gl *gl, const cg_gpu_options *options, cg_error *err)
{
    PFNEGLQUERYDEVICESEXTPROC query = (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    inspector found = {.gl = gl};
    cg_device_search s = {
        .wanted = options->device, .visible = options->visible_cards, .inspect = inspect, .context = &found};
    if (!query || !query(CG_MAX_DEVICES, found.devices, &s.count) || s.count == 0)
        return cg_fail(err, CG_ERR_UNAVAILABLE, "EGL finds no device: install the GPU's driver, or Mesa");
    for (int i = 0; i < s.count; i++)
        s.devices[i] = list_device(found.devices[i], s.visible != NULL);

    const int best = cg_device_choose(&s);
    if (best >= 0 && (!gl->egl_context || gl->egl_device != found.devices[best]))
        inspect(&found, best, &(cg_inspection){0});
    if (best < 0 || !gl->egl_context) {
        cg_device_close(gl);
        if (s.wanted)
            return cg_fail(err, CG_ERR_UNAVAILABLE, "no usable device matches '%s' (%s)", s.wanted, s.passed_over);
        return cg_fail(err, CG_ERR_UNAVAILABLE, "no usable device (%s)", s.passed_over);
    }
    cg_device *device = &gl->device;
    memcpy(device->passed_over, s.passed_over, sizeof device->passed_over);
    if (options->memory_bytes > 0 && options->memory_bytes < device->memory_bytes)
        device->memory_bytes = options->memory_bytes;
    return CG_OK;
}

cg_status cg_device_reopen(cg_gl *gl, cg_error *err)
{
    const char *lack = open_context(gl, gl->egl_device);
    if (!lack)
        return CG_OK;
    cg_device_close(gl);
    return cg_fail(err, CG_ERR_DEVICE, "%s", lack);
}

void cg_gl_note_error(cg_gl *gl, GLenum code)
{
    // After running out of memory, the state of a context is undefined.
    if (code == GL_CONTEXT_LOST || code == GL_OUT_OF_MEMORY) {
        gl->fault = code == GL_CONTEXT_LOST ? "its context was lost" : "its driver ran out of memory";
        gl->is_lost = true;
    } else if (code != GL_NO_ERROR && !gl->fault) {
        gl->fault = "its driver refused a call";
    }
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
