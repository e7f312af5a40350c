#include "client/formats/formats.h"

#include "client/cli/output/failure.h"
#include "client/map/crs.h"

#include <string.h>

#define FORMAT(subject, extension, writer, needs) {CG_SUBJECT_##subject, extension, {.subject = writer}, needs},
#define WORDS(subject, type, words) words,

static const cg_format formats[] = {CG_FORMATS(FORMAT)};
static const char *const subject_words[] = {CG_FORMAT_SUBJECTS(WORDS)};

enum { FORMAT_COUNT = sizeof formats / sizeof *formats };

const cg_format *cg_format_find(cg_format_subject subject, const char *path)
{
    for (const cg_format *format = formats; format < formats + FORMAT_COUNT; format++)
        if (format->subject == subject && cg_path_has_extension(path, format->extension))
            return format;
    return NULL;
}

static cg_status refuse(cg_format_subject subject, const char *option, const char *path, cg_error *err)
{
    const char *extensions[FORMAT_COUNT];
    size_t count = 0;
    for (const cg_format *format = formats; format < formats + FORMAT_COUNT; format++)
        if (format->subject == subject)
            extensions[count++] = format->extension;
    char list[sizeof err->message] = "";
    for (size_t i = 0; i < count; i++) {
        const char *separator = i == 0 ? "" : i + 1 < count ? ", " : " or ";
        const size_t length = strlen(list);
        snprintf(list + length, sizeof list - length, "%s%s", separator, extensions[i]);
    }
    return cg_fail_field(err, cg_path_field, "--%s%s must end in %s: '%s'", option, subject_words[subject], list, path);
}

cg_status cg_format_add_output(cg_output *output, const cg_arguments *arguments, cg_format_subject subject,
                               const char *option, const char *path, const char *standard, cg_error *err)
{
    CG_TRY(cg_output_add(output, arguments, path, err));
    while (output->next)
        output = output->next;
    output->format = cg_format_find(subject, standard && strcmp(path, "-") == 0 ? standard : path);
    return output->format ? CG_OK : refuse(subject, option, path, err);
}

cg_status cg_format_add_outputs(cg_output *output, const cg_arguments *arguments, cg_format_subject subject,
                                const char *standard, cg_error *err)
{
    bool has_gis_output = false;
    for (size_t i = 0; cg_output_path(arguments, i); i++) {
        const char *path = cg_output_path(arguments, i);
        CG_TRY(cg_format_add_output(output, arguments, subject, "output", path, standard, err));
        has_gis_output |= cg_path_has_extension(path, ".gpkg") || cg_path_has_extension(path, ".geojson");
    }
    return cg_crs_check(arguments, has_gis_output, err);
}

unsigned cg_format_needs(const cg_arguments *arguments, cg_format_subject subject)
{
    unsigned needs = 0;
    for (size_t i = 0; cg_output_path(arguments, i); i++) {
        const cg_format *format = cg_format_find(subject, cg_output_path(arguments, i));
        needs |= format ? format->needs : 0;
    }
    return needs;
}
