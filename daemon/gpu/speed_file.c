#include "gpu/speed_file.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#define FIGURES(X) X(memory_bytes_per_us) X(flops_per_us) X(transfer_bytes_per_us) X(dispatch_us) X(round_trip_us)

bool cg_speed_file_path(const char *identity, char *path, size_t size)
{
    const char *own = getenv("CACHE_DIRECTORY"), *shared = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    const char *parent = own ? own : shared ? shared : home;
    const char *folder = own ? "" : shared ? "/cgd" : "/.cache/cgd";
    const unsigned long long hash = XXH3_64bits(identity, strlen(identity));
    return parent && *parent == '/' && snprintf(path, size, "%s%s/speeds-%016llx", parent, folder, hash) < (int)size;
}

static bool read_figure(FILE *file, const char *name, double *out)
{
    char line[96];
    const size_t length = strlen(name);
    if (!fgets(line, sizeof line, file) || strncmp(line, name, length) != 0)
        return false;
    char *end = NULL;
    *out = strtod(line + length, &end);
    return *end == '\n' && *out > 0 && isfinite(*out);
}

bool cg_speed_file_read(const char *path, cg_speeds *out)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool is_sound = true;
#define READ(name) is_sound = is_sound && read_figure(file, #name, &out->name);
    FIGURES(READ)
    (void)fclose(file);
    return is_sound;
}

static void make_folders_of(const char *path)
{
    char folder[PATH_MAX];
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        (void)snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, S_IRWXU);
    }
}

// A reader that comes in between finds it unfinished, and measures for itself.
void cg_speed_file_write(const char *path, const cg_speeds *speeds)
{
    make_folders_of(path);
    FILE *file = fopen(path, "we");
    if (!file)
        return;
#define WRITE(name) (void)fprintf(file, #name " %.17g\n", speeds->name);
    FIGURES(WRITE)
    (void)fclose(file);
}
