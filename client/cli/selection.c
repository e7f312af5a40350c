#include "client/cli/selection.h"

#include <stdio.h>
#include <string.h>

static const char *const name_options[] = {"nodes", "links", "fields"};

bool cg_selection_given(const cg_arguments *arguments)
{
    bool given = cg_option_given(arguments, "times");
    for (size_t i = 0; i < sizeof name_options / sizeof *name_options; i++)
        given = given || cg_option_given(arguments, name_options[i]);
    return given;
}

// Moves *list past its next item, which is returned without the spaces around it; NULL at the end.
static const char *next_item(const char **list, size_t *length)
{
    const char *item = *list + strspn(*list, ", ");
    *length = strcspn(item, ",");
    *list = item + *length;
    while (*length > 0 && item[*length - 1] == ' ')
        --*length;
    return *length > 0 ? item : NULL;
}

void cg_write_name_list(cg_writer *writer, const char *key, const char *list)
{
    if (strcmp(list, "all") == 0) {
        cg_write_string(writer, key, list);
        return;
    }
    bool is_empty = strcmp(list, "none") == 0;
    size_t length = 0;
    cg_write_list(writer, key);
    for (const char *item = NULL; !is_empty && (item = next_item(&list, &length));)
        cg_write_text(writer, NULL, item, length);
    cg_write_end(writer);
}

static cg_status write_times(cg_writer *writer, const char *list, cg_error *err)
{
    bool is_empty = strcmp(list, "none") == 0;
    size_t length = 0;
    cg_write_list(writer, "times");
    for (const char *item = NULL; !is_empty && (item = next_item(&list, &length));) {
        char text[64];
        double time_s = 0;
        snprintf(text, sizeof text, "%.*s", (int)length, item);
        if (length >= sizeof text || !cg_duration_parse(text, &time_s))
            return cg_fail(err, CG_ERR_INPUT, "--times takes seconds or H:MM, separated by commas, or end, not '%s'",
                           text);
        cg_write_double(writer, NULL, time_s);
    }
    cg_write_end(writer);
    return CG_OK;
}

cg_status cg_selection_write(const cg_arguments *arguments, cg_writer *writer, cg_error *err)
{
    for (size_t i = 0; i < sizeof name_options / sizeof *name_options; i++) {
        const char *list = cg_option_text(arguments, name_options[i]);
        if (list)
            cg_write_name_list(writer, name_options[i], list);
    }
    const char *times = cg_option_text(arguments, "times");
    if (times && strcmp(times, "end") == 0) {
        cg_write_string(writer, "times", times);
        return CG_OK;
    }
    return times && strcmp(times, "all") != 0 ? write_times(writer, times, err) : CG_OK;
}
