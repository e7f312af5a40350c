#include "tests/support/files.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/cleanup.h"

// The build passes absolute paths, so that a test runs from any folder.
#ifndef SOURCE_FOLDER
#define SOURCE_FOLDER "./"
#define BUILD_FOLDER "build"
#endif

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)kind, (void)position;
    return remove(path);
}

static void remove_folder(void *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *test_path(const char *name)
{
    // Not under TMPDIR, which may be too long for the sockets kept here.
    static char folder[] = "/tmp/cgd-test-XXXXXX";
    static bool made;
    if (!made) {
        cr_assert(mkdtemp(folder), "cannot make a temporary folder: %s", strerror(errno));
        test_defer(remove_folder, folder);
        made = true;
    }
    return test_format("%s/%s", folder, name);
}

const char *test_write_bytes(const char *name, const void *bytes, size_t size_bytes)
{
    const char *path = test_path(name);
    FILE *file = fopen(path, "wbe");
    cr_assert(file, "cannot create %s: %s", path, strerror(errno));
    const size_t written_bytes = fwrite(bytes, 1, size_bytes, file);
    cr_assert(fclose(file) == 0 && written_bytes == size_bytes, "cannot write %s", path);
    return path;
}

const char *test_write(const char *name, const char *text)
{
    return test_write_bytes(name, text, strlen(text));
}

char *test_read(const char *path, size_t *size_bytes)
{
    FILE *file = fopen(path, "rbe");
    struct stat status;
    cr_assert(file && fstat(fileno(file), &status) == 0, "cannot read %s: %s", path, strerror(errno));
    char *content = test_defer(free, calloc((size_t)status.st_size + 1, 1));
    const size_t read_bytes = fread(content, 1, (size_t)status.st_size, file);
    fclose(file);
    if (size_bytes)
        *size_bytes = read_bytes;
    return content;
}

const char *test_source(const char *relative_path)
{
    return test_format("%s/%s", access(SOURCE_FOLDER, F_OK) == 0 ? SOURCE_FOLDER : ".", relative_path);
}

const char *test_data(const char *relative_path)
{
    const char *folder = getenv("CGD_TEST_DATA");
    const char *path = test_format("%s/%s", folder ? folder : "", relative_path);
    if (!folder || !*folder || access(path, R_OK) != 0)
        cr_skip_test("CGD_TEST_DATA does not hold %s", relative_path);
    return path;
}

const char *test_program(const char *name)
{
    const char *other = getenv("CGD_TEST_PROGRAMS");
    if (other)
        return test_format("%s/%s", other, name);
    const char *path = test_format("%s/%s", BUILD_FOLDER, name);
    return access(path, X_OK) == 0 ? path : name;
}
