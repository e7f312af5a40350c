#include "base/allowance.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

// The file's number at this position, from 0. Infinite for "max", -1 or no file.
static double read_setting(const char *folder, const char *name, int position)
{
    char path[PATH_MAX], line[128] = "";
    FILE *file = snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
    if (!file)
        return INFINITY;
    char *at = fgets(line, sizeof line, file);
    (void)fclose(file);
    double value = 0;
    for (int i = 0; at && i <= position; i++)
        value = strtod(at, &at);
    return value > 0 ? value : INFINITY;
}

static double cores_in(const char *folder)
{
    // Where a version's files are absent its ratio is NaN, which fmin passes over.
    return fmin(read_setting(folder, "cpu.max", 0) / read_setting(folder, "cpu.max", 1),
                read_setting(folder, "cpu.cfs_quota_us", 0) / read_setting(folder, "cpu.cfs_period_us", 0));
}

static double memory_in(const char *folder)
{
    return fmin(read_setting(folder, "memory.max", 0), read_setting(folder, "memory.limit_in_bytes", 0));
}

// Each line of the list is NUMBER:CONTROLLERS:PATH, where version 2 of the interface names no controllers.
static double least_allowance(const char *root, double (*allowance_in)(const char *folder))
{
    char folder[PATH_MAX], line[1024];
    (void)snprintf(folder, sizeof folder, "%s/proc/self/cgroup", root);
    FILE *list = fopen(folder, "re");
    double least = INFINITY;
    while (list && fgets(line, sizeof line, list)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        if (!rest)
            continue;
        char *path = strsep(&rest, "\n");
        for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
            *end = '\0';
            (void)snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root, controllers, path);
            least = fmin(least, allowance_in(folder));
        }
    }
    if (list)
        (void)fclose(list);
    return least;
}

int cg_allowed_cores(const char *root)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return (int)fmin(count, ceil(least_allowance(root, cores_in)));
}

// `position` is that of the pages in use, in /proc/self/statm.
static double room_under(int resource, int position)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return INFINITY;
    double used_bytes = read_setting("/proc/self", "statm", position) * (double)sysconf(_SC_PAGESIZE);
    return fmax((double)limit.rlim_cur - (isfinite(used_bytes) ? used_bytes : 0), 0);
}

size_t cg_allowed_mapping_bytes(void)
{
    enum { ALL_PAGES = 0, DATA_PAGES = 5 };
    double room_bytes = fmin(room_under(RLIMIT_AS, ALL_PAGES), room_under(RLIMIT_DATA, DATA_PAGES));
    return room_bytes < (double)SIZE_MAX ? (size_t)room_bytes : SIZE_MAX;
}

size_t cg_allowed_memory_bytes(const char *root)
{
    double physical_bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return (size_t)fmin(fmin(physical_bytes, (double)cg_allowed_mapping_bytes()), least_allowance(root, memory_in));
}
