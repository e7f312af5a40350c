#include "client/commands/submit/file_kind.h"

#include "client/cli/output/output.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

// Keeps the visible ASCII and the line ends, which drops byte-order marks and makes UTF-16 readable.
static void keep_plain_text(char *text, size_t size)
{
    char *end = text;
    for (size_t i = 0; i < size; i++) {
        if (isgraph((unsigned char)text[i]))
            *end++ = text[i];
        else if (end > text && (text[i] == '\n' || text[i] == '\r'))
            *end++ = '\n';
    }
    *end = '\0';
}

static cg_file_kind kind_by_name(const char *path)
{
    static const struct {
        const char *extension;
        cg_file_kind kind;
    } names[] = {
        {".inp", CG_FILE_NETWORK},   {".inp.gz", CG_FILE_NETWORK}, {".net", CG_FILE_NETWORK}, {".mtx", CG_FILE_MATRIX},
        {".mtx.gz", CG_FILE_MATRIX}, {".npy", CG_FILE_MATRIX},     {".npz", CG_FILE_MATRIX},
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (cg_path_has_extension(path, names[i].extension))
            return names[i].kind;
    return CG_FILE_UNKNOWN;
}

// A .npy file, or a zip archive whose first member is one.
static bool is_numpy(const char *start, size_t size)
{
    const size_t first_name_bytes = 128;
    if (size >= 6 && memcmp(start, "\x93NUMPY", 6) == 0)
        return true;
    return size >= first_name_bytes && memcmp(start, "PK\3\4", 4) == 0 && memmem(start, first_name_bytes, ".npy", 4);
}

cg_file_kind cg_file_kind_of(const cg_input *input)
{
    char start[8192];
    const size_t size = cg_input_peek(input, start, sizeof start - 1);
    if (is_numpy(start, size))
        return CG_FILE_MATRIX;
    keep_plain_text(start, size);
    if (start[0] == '%' && strncasecmp(start + strspn(start, "%"), "MatrixMarket", strlen("MatrixMarket")) == 0)
        return CG_FILE_MATRIX;
    if ((start[0] == '[' && isalpha((unsigned char)start[1])) || start[0] == ';')
        return CG_FILE_NETWORK;

    const cg_file_kind named = kind_by_name(input->path);
    if (named != CG_FILE_UNKNOWN)
        return named;
    if (start[0] == '%')
        return CG_FILE_MATRIX;
    return strstr(start, "\n[") ? CG_FILE_NETWORK : CG_FILE_UNKNOWN;
}
