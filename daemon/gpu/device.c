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

static void describe_device(cg_gl *gl)
{
    cg_device *device = &gl->device;
    read_uuid(device->uuid, sizeof device->uuid);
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

typedef struct search {
    const char *wanted, *visible; // --device and CUDA_VISIBLE_DEVICES, or NULL
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count;
} search;

static void pass_over(cg_gl *gl, int index, const char *name, const char *reason)
{
    char *notes = gl->device.passed_over;
    size_t used = strlen(notes);
    snprintf(notes + used, sizeof gl->device.passed_over - used, "%s%d: %s%s", used ? "; " : "", index, name, reason);
}

// Opens the device and returns its place in the order of preference, or -1. `card` counts NVIDIA's, and is -1 for
// others.
static int try_device(cg_gl *gl, const search *s, int index, int card)
{
    const char *lack = open_context(gl, s->devices[index]);
    if (lack) {
        pass_over(gl, index, "", lack);
        return -1;
    }
    describe_device(gl);
    char name[sizeof gl->device.name], uuid[sizeof gl->device.uuid + 1];
    snprintf(name, sizeof name, "%s", gl->device.name);
    snprintf(uuid, sizeof uuid, " %s", gl->device.uuid);
    int place = card < 0 ? 0 : cg_visible_place(s->visible, card, gl->device.uuid);
    if (place >= 0 && (!s->wanted || cg_is_wanted(s->wanted, index, gl->device.uuid, name)))
        return s->wanted ? 0 : place;
    pass_over(gl, index, name, place < 0 ? " is hidden by CUDA_VISIBLE_DEVICES" : uuid);
    return -1;
}

static bool open_best_of_rank(cg_gl *gl, const search *s, int rank)
{
    int best = -1, best_place = 0;
    for (int i = 0, cards = 0; i < s->count; i++) {
        if (rank_device(s->devices[i]) != rank)
            continue;
        int place = try_device(gl, s, i, rank == RANK_DISCRETE ? cards++ : -1);
        if (place == 0)
            return true;
        cg_device_close(gl);
        if (place > 0 && (best < 0 || place < best_place)) {
            best = i;
            best_place = place;
        }
    }
    if (best >= 0 && try_device(gl, s, best, -1) == 0)
        return true;
    cg_device_close(gl);
    return false;
}

cg_status cg_device_open(cg_gl *gl, const cg_gpu_options *options, cg_error *err)
{
    PFNEGLQUERYDEVICESEXTPROC query = (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    search s = {.wanted = options->device, .visible = getenv("CUDA_VISIBLE_DEVICES")};
    if (!query || !query(MAX_DEVICES, s.devices, &s.count) || s.count == 0)
        return cg_fail(err, CG_ERR_UNAVAILABLE, "EGL finds no device: install the GPU's driver, or Mesa");

    cg_device *device = &gl->device;
    for (int rank = RANK_DISCRETE; rank >= RANK_SOFTWARE; rank--) {
        if (!open_best_of_rank(gl, &s, rank))
            continue;
        if (options->memory_bytes > 0 && options->memory_bytes < device->memory_bytes)
            device->memory_bytes = options->memory_bytes;
        return CG_OK;
    }
    if (s.wanted)
        return cg_fail(err, CG_ERR_UNAVAILABLE, "no usable device matches '%s' (%s)", s.wanted, device->passed_over);
    return cg_fail(err, CG_ERR_UNAVAILABLE, "no usable device (%s)", device->passed_over);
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
