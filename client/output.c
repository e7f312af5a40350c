#include "client/output.h"

#include "client/failure.h"

#include <errno.h>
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
    FILE *stream = fdopen(descriptor, "w+b");
    if (!stream)
        close(descriptor);
    return stream;
}

cg_status cg_output_open(cg_output *output, const char *path, cg_error *err)
{
    *output = (cg_output){.path = path};
    struct stat existing;
    const bool exists = stat(path, &existing) == 0;
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        output->stream = stdout;
    else if (exists && !S_ISREG(existing.st_mode))
        output->stream = fopen(path, "wbe");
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

static bool give_temporary_name(cg_output *output)
{
    char unnamed[32];
    snprintf(unnamed, sizeof unnamed, "/proc/self/fd/%d", fileno(output->stream));
    return choose_temporary(output) && linkat(AT_FDCWD, unnamed, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) == 0;
}

static bool close_stream(cg_output *output)
{
    FILE *stream = output->stream;
    output->stream = NULL;
    return !stream || stream == stdout || fclose(stream) == 0;
}

// Leaves the reason for a failure in errno.
static bool publish(cg_output *output)
{
    errno = EIO;
    if (fflush(output->stream) != 0 || ferror(output->stream))
        return false;
    if (!output->target)
        return close_stream(output);
    if (!output->temporary && !give_temporary_name(output))
        return false;
    return close_stream(output) && rename(output->temporary, output->target) == 0;
}

cg_status cg_output_commit(cg_output *output, cg_error *err)
{
    const cg_status status = publish(output) ? CG_OK : cg_fail_path(err, "write", output->path);
    cg_output_discard(output);
    return status;
}

void cg_output_discard(cg_output *output)
{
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

bool cg_is_same_file(const char *path, const char *other_path)
{
    struct stat one, other;
    return stat(path, &one) == 0 && stat(other_path, &other) == 0 && S_ISREG(one.st_mode) &&
           one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}
