#include "client/cli/output/overwrite.h"

#include "client/cli/output/failure.h"
#include "client/cli/output/output.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_inode(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool stat_folder(const char *path, struct stat *folder)
{
    char text[PATH_MAX];
    snprintf(text, sizeof text, "%.*s.", (int)(basename(path) - path), path);
    return stat(text, folder) == 0;
}

// For files that are yet to be made.
static bool is_same_new_file(const char *path, const char *other_path)
{
    struct stat one, other;
    return strcmp(path, "-") != 0 && access(path, F_OK) != 0 && strcmp(basename(path), basename(other_path)) == 0 &&
           stat_folder(path, &one) && stat_folder(other_path, &other) && is_same_inode(&one, &other);
}

static bool is_same_file(const char *path, const char *other_path)
{
    struct stat one, other;
    return !cg_is_standard_output(path) && other_path && stat(path, &one) == 0 && stat(other_path, &other) == 0 &&
           S_ISREG(one.st_mode) && is_same_inode(&one, &other);
}

static cg_status refuse_input(const char *subject, const char *path, const char *input, cg_error *err)
{
    if (!is_same_file(path, input))
        return CG_OK;
    return cg_fail_field(err, cg_path_field, "%s would overwrite the input, %s", subject, input);
}

static cg_status refuse_option(const char *subject, const char *path, const cg_given_option *given, cg_error *err)
{
    if (!cg_option_takes_text(given->option) || given->text == path)
        return CG_OK;
    const bool is_output = strcmp(given->option->name, "output") == 0;
    const bool is_shared =
        is_same_file(path, given->text) || (cg_is_standard_output(path) && cg_is_standard_output(given->text));
    if (is_same_new_file(path, given->text) || (is_output && is_shared))
        return cg_fail_field(err, cg_path_field, "%s and --%s need different files, but both name %s", subject,
                             given->option->name, given->text);
    if (!is_same_file(path, given->text))
        return CG_OK;
    return cg_fail_field(err, cg_path_field, "%s would overwrite the input, %s, which is given as --%s", subject,
                         given->text, given->option->name);
}

cg_status cg_refuse_overwrite(const cg_arguments *arguments, const char *path, cg_error *err)
{
    char subject[PATH_MAX];
    snprintf(subject, sizeof subject, "%s", path);
    for (size_t i = 0; i < arguments->given_count; i++)
        if (arguments->given[i].text == path)
            snprintf(subject, sizeof subject, "--%s", arguments->given[i].option->name);

    for (size_t i = 0; i < arguments->operand_count; i++)
        CG_TRY(refuse_input(subject, path, arguments->operands[i], err));
    for (size_t i = 0; i < arguments->given_count; i++)
        CG_TRY(refuse_option(subject, path, &arguments->given[i], err));
    for (size_t i = 0; i < arguments->replaced_count; i++)
        CG_TRY(refuse_option(subject, path, &arguments->replaced[i], err));
    CG_TRY(refuse_input(subject, path, "/dev/stdin", err));
    return refuse_input(subject, path, getenv("CGD_TOKEN_FILE"), err);
}
