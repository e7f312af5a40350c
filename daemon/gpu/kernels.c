// Compiles the embedded kernels, and runs and times them.
#include "base/clock.h"
#include "gpu/context.h"
#include "gpu/sources.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Asks nothing of the result, so that a driver with compiler threads can work on every kernel at once.
static GLuint start_compiling(const char *text, bool is_software, const char *more_macros)
{
    // On NVIDIA's GPUs a workgroup shares one cache, which `coherent` would bypass.
    const char *vendor = (const char *)glGetString(GL_VENDOR), *body = strchr(text, '\n') + 1; // after the version
    char macros[192];
    snprintf(macros, sizeof macros, "#define CG_ON_SOFTWARE %d\n#define CG_GROUP_COHERENT %s\n%s#line 2\n", is_software,
             vendor && strstr(vendor, "NVIDIA") ? "" : "coherent", more_macros);
    const char *parts[] = {text, macros, body};
    GLuint shader = glCreateShader(GL_COMPUTE_SHADER);
    glShaderSource(shader, 3, parts, (GLint[]){(GLint)(body - text), -1, -1});
    glCompileShader(shader);
    GLuint program = glCreateProgram();
    glAttachShader(program, shader);
    glLinkProgram(program);
    glDeleteShader(shader); // lives on while it is attached
    return program;
}

static cg_status finish_compiling(const cg_kernel *kernel, cg_error *err)
{
    GLint passed = 0;
    glGetProgramiv(kernel->program, GL_LINK_STATUS, &passed);
    if (passed)
        return CG_OK;
    char log[sizeof err->message] = "";
    GLuint shader = 0;
    glGetAttachedShaders(kernel->program, 1, NULL, &shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &passed);
    if (passed)
        glGetProgramInfoLog(kernel->program, sizeof log, NULL, log);
    else
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
    return cg_fail(err, CG_ERR_UNAVAILABLE, "kernel %s does not compile: %s", kernel->name, log);
}

static GLint compiled_bytes(const char *text, const char *macros)
{
    GLuint program = start_compiling(text, false, macros);
    GLint size_bytes = 0;
    glGetProgramiv(program, GL_PROGRAM_BINARY_LENGTH, &size_bytes);
    glDeleteProgram(program);
    return size_bytes;
}

// A driver that emulates doubles puts a routine in the place of each operation, which makes a program many times longer
// than the same one in floats. With hardware for them the two are about as long.
bool cg_kernels_emulate_doubles(void)
{
    const cg_kernel_source *source = cg_kernel_sources;
    while (strcmp(source->name, "device/arithmetic") != 0)
        source++;
    const char *text = (const char *)source->text;
    return compiled_bytes(text, "") > 5 * compiled_bytes(text, "#define double float\n");
}

static void start_kernel(const cg_gl *gl, cg_kernel *kernel)
{
    kernel->program = start_compiling(kernel->text, gl->device.software, "");
}

// A kernel that this driver refuses fails the jobs that need it, and no others.
static bool finish_kernel(cg_gl *gl, cg_kernel *kernel)
{
    const bool has_compiled = finish_compiling(kernel, &kernel->refusal) == CG_OK;
    gl->shaders_compiled += has_compiled;
    return has_compiled;
}

cg_status cg_kernels_compile(cg_gl *gl, cg_error *err)
{
    size_t count = 0;
    while (cg_kernel_sources[count].name)
        count++;
    gl->kernels = calloc(count + 1, sizeof *gl->kernels);
    if (!gl->kernels)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the kernels");
    for (const cg_kernel_source *source = cg_kernel_sources; source->name; source++)
        gl->kernels[gl->kernel_count++] = (cg_kernel){.name = source->name, .text = (const char *)source->text};
    glCreateQueries(GL_TIMESTAMP, CG_GL_STAMPS, gl->queries);
    if (gl->compiles_on_demand)
        return CG_OK;
    if (GLEW_ARB_parallel_shader_compile && !gl->device.software)
        glMaxShaderCompilerThreadsARB(UINT32_MAX);
    for (int i = 0; i < gl->kernel_count; i++)
        start_kernel(gl, &gl->kernels[i]);
    for (int i = 0; i < gl->kernel_count; i++)
        if (!finish_kernel(gl, &gl->kernels[i]))
            memcpy(gl->device.refusal, gl->kernels[i].refusal.message, sizeof gl->device.refusal);
    return CG_OK;
}

void cg_kernels_free(cg_gl *gl)
{
    for (int i = 0; i < gl->kernel_count; i++)
        glDeleteProgram(gl->kernels[i].program);
    glDeleteQueries(CG_GL_STAMPS, gl->queries);
    free(gl->kernels);
    gl->kernels = NULL;
    gl->kernel_count = 0;
    gl->program = 0;
}

const cg_kernel *cg_gl_kernel(cg_gl *gl, const char *name)
{
    for (cg_kernel *kernel = gl->kernels; kernel < gl->kernels + gl->kernel_count; kernel++) {
        if (strcmp(kernel->name, name) != 0)
            continue;
        if (!kernel->program) {
            start_kernel(gl, kernel);
            finish_kernel(gl, kernel);
        }
        if (kernel->refusal.status == CG_OK)
            return kernel;
        gl->fault = kernel->refusal.message;
    }
    return NULL;
}

static bool exists(cg_gl *gl, const cg_kernel *kernel)
{
    if (!kernel && !gl->fault)
        gl->fault = "a kernel is missing";
    return kernel != NULL;
}

void cg_gl_set_int(cg_gl *gl, const cg_kernel *kernel, int location, int value)
{
    if (exists(gl, kernel))
        glProgramUniform1i(kernel->program, location, value);
}

void cg_gl_set_double(cg_gl *gl, const cg_kernel *kernel, int location, double value)
{
    if (exists(gl, kernel))
        glProgramUniform1d(kernel->program, location, value);
}

void cg_gl_dispatch(cg_gl *gl, const cg_kernel *kernel, int groups_x, int groups_y)
{
    if (!exists(gl, kernel) || gl->fault)
        return;
    if (gl->program != kernel->program)
        glUseProgram(kernel->program);
    gl->program = kernel->program;
    glDispatchCompute((GLuint)groups_x, (GLuint)groups_y, 1);
    glMemoryBarrier(gl->barrier);
    gl->kernels_unordered = true;
}

void cg_gl_flush(cg_gl *gl)
{
    (void)gl;
    glFlush();
}

int cg_gl_stamp(cg_gl *gl)
{
    if (gl->stamp_count == CG_GL_STAMPS) {
        gl->fault = "a slice took too many time stamps";
        return CG_GL_STAMPS - 1;
    }
    if (gl->device.has_host_clock) {
        glFinish();
        gl->stamp_ns[gl->stamp_count] = (GLuint64)(cg_clock_us() * 1e3);
        return gl->stamp_count++;
    }
    gl->stamp_ns[gl->stamp_count] = 0;
    glQueryCounter(gl->queries[gl->stamp_count], GL_TIMESTAMP);
    return gl->stamp_count++;
}

static GLuint64 fetch_stamp_ns(cg_gl *gl, int stamp)
{
    if (gl->stamp_ns[stamp] == 0)
        glGetQueryObjectui64v(gl->queries[stamp], GL_QUERY_RESULT, &gl->stamp_ns[stamp]);
    return gl->stamp_ns[stamp];
}

double cg_gl_elapsed_us(cg_gl *gl, int from_stamp, int to_stamp)
{
    GLuint64 to_ns = fetch_stamp_ns(gl, to_stamp);
    return (double)(int64_t)(to_ns - fetch_stamp_ns(gl, from_stamp)) / 1e3;
}

void cg_gl_keep_stamp(cg_gl *gl, int stamp, cg_buffer *to, size_t offset_bytes)
{
    if (gl->device.has_host_clock)
        cg_gl_upload(gl, to, offset_bytes, &gl->stamp_ns[stamp], sizeof *gl->stamp_ns);
    else if (cg_buffer_is_sound(gl, to))
        glGetQueryBufferObjectui64v(gl->queries[stamp], to->name, GL_QUERY_RESULT, (GLintptr)offset_bytes);
}
