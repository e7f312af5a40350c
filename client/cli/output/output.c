#include "client/cli/output/output.h"

#include "client/cli/output/failure.h"
#include "client/cli/output/overwrite.h"
#include "client/cli/output/stream.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_unnamed(const char *beside_path)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", beside_path);
    return open(dirname(copy), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
}

static bool choose_temporary(cg_output *output)
{
    if (asprintf(&output->temporary, "%s.%d.part", output->target, (int)getpid()) < 0)
        output->temporary = NULL;
    return output->temporary != NULL;
}

// An unnamed file leaves nothing behind however the process ends, but not every file system offers one.
static FILE *open_beside_target(cg_output *output, const struct stat *replaced)
{
    int descriptor = open_unnamed(output->target);
    if (descriptor < 0 && choose_temporary(output))
        descriptor = open(output->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return NULL;
    if (replaced)
        fchmod(descriptor, replaced->st_mode & ACCESSPERMS);
    output->descriptor = descriptor;
    return cg_stream_open(descriptor);
}

const char *cg_output_path(const cg_arguments *arguments, size_t index)
{
    return cg_option_text_at(arguments, "output", index);
}

bool cg_is_standard_output(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static cg_status open_file(cg_output *output, const char *path, cg_error *err)
{
    *output = (cg_output){.path = path};
    struct stat existing;
    const bool exists = stat(path, &existing) == 0;
    if (cg_is_standard_output(path))
        output->stream = stdout;
    else if (exists && !S_ISREG(existing.st_mode))
        output->stream = cg_stream_open(open(path, O_WRONLY | O_CLOEXEC));
    else if (!exists || access(path, W_OK) == 0)
        output->target = exists ? realpath(path, NULL) : strdup(path);
    if (output->target)
        output->stream = open_beside_target(output, exists ? &existing : NULL);
    if (output->stream)
        return CG_OK;

    const cg_status status = cg_fail_path(err, "write", path);
    cg_output_discard(output);
    return status;
}

cg_status cg_output_add(cg_output *output, const cg_arguments *arguments, const char *path, cg_error *err)
{
    CG_TRY(cg_refuse_overwrite(arguments, path, err));
    while (output->next)
        output = output->next;
    if (output->stream)
        output = output->next = calloc(1, sizeof *output);
    return output ? open_file(output, path, err) : cg_fail(err, CG_ERR_MEMORY, "no memory to write %s", path);
}

cg_status cg_output_add_given(cg_output *output, const cg_arguments *arguments, cg_error *err)
{
    for (size_t i = 0; cg_output_path(arguments, i); i++)
        CG_TRY(cg_output_add(output, arguments, cg_output_path(arguments, i), err));
    return CG_OK;
}

cg_status cg_output_add_given_or_standard(cg_output *output, const cg_arguments *arguments, cg_error *err)
{
    CG_TRY(cg_output_add_given(output, arguments, err));
    return output->stream ? CG_OK : cg_output_add(output, arguments, "-", err);
}

static cg_status fail_to_write(const cg_output *file, cg_error *err)
{
    return cg_fail_path(err, "write", strcmp(file->path, "-") == 0 ? "standard output" : file->path);
}

cg_status cg_output_check(const cg_output *output, cg_error *err)
{
    CG_FOR_EACH_OUTPUT (file, output)
        if (!cg_stream_flush(file->stream))
            return fail_to_write(file, err);
    return CG_OK;
}

static bool give_temporary_name(cg_output *output)
{
    char unnamed[32];
    snprintf(unnamed, sizeof unnamed, "/proc/self/fd/%d", output->descriptor);
    return choose_temporary(output) && linkat(AT_FDCWD, unnamed, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) == 0;
}

static bool close_stream(cg_output *output)
{
    FILE *stream = output->stream;
    output->stream = NULL;
    return !stream || stream == stdout || fclose(stream) == 0;
}

static cg_status publish(cg_output *output, cg_error *err)
{
    CG_TRY(cg_output_check(output, err));
    for (cg_output *file = output; file; file = file->next)
        if ((file->target && !file->temporary && !give_temporary_name(file)) || !close_stream(file))
            return fail_to_write(file, err);
    for (cg_output *file = output; file; file = file->next)
        if (file->target && rename(file->temporary, file->target) != 0)
            return fail_to_write(file, err);
    return CG_OK;
}

cg_status cg_output_commit(cg_output *output, cg_error *err)
{
    const cg_status status = publish(output, err);
    cg_output_discard(output);
    return status;
}

cg_status cg_output_commit_text(cg_output *output, const char *text, size_t size_bytes, cg_error *err)
{
    CG_FOR_EACH_OUTPUT (file, output)
        fwrite(text, 1, size_bytes, file->stream);
    return cg_output_commit(output, err);
}

void cg_output_discard(cg_output *output)
{
    if (output->next)
        cg_output_discard(output->next);
    free(output->next);
    close_stream(output);
    if (output->temporary)
        unlink(output->temporary);
    free(output->temporary);
    free(output->target);
    *output = (cg_output){.path = output->path};
}

cg_status cg_spool_open(FILE **spool, cg_error *err)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/cgctl-XXXXXX", folder && *folder ? folder : "/tmp");
    const int descriptor = mkostemp(path, O_CLOEXEC);
    *spool = descriptor < 0 ? NULL : fdopen(descriptor, "w+b");
    const cg_status status = *spool ? CG_OK : cg_fail_path(err, "create the temporary file", path);
    if (descriptor >= 0)
        unlink(path);
    if (descriptor >= 0 && !*spool)
        close(descriptor);
    return status;
}

bool cg_path_has_extension(const char *path, const char *extension)
{
    const size_t path_length = strlen(path), extension_length = strlen(extension);
    return path_length >= extension_length && strcasecmp(path + path_length - extension_length, extension) == 0;
}
