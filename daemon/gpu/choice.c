#include "gpu/choice.h"

#include <stdlib.h>
#include <string.h>

static const char uuid_prefix[] = "GPU-";
enum { PREFIX_LENGTH = sizeof uuid_prefix - 1, BARE_UUID_LENGTH = 8 };

static bool is_number(const char *text, size_t length)
{
    return length > 0 && strspn(text, "0123456789") >= length;
}

static bool is_uuid(const char *text, size_t length)
{
    return length > PREFIX_LENGTH && strncasecmp(text, uuid_prefix, PREFIX_LENGTH) == 0;
}

int cg_visible_place(const char *list, int index, const char *uuid)
{
    for (int place = 0; list; place++) {
        list += strspn(list, " ");
        size_t length = strcspn(list, ", ");
        if (!is_number(list, length) && !is_uuid(list, length))
            return -1;
        if (is_number(list, length) ? strtol(list, NULL, 10) == index : strncasecmp(list, uuid, length) == 0)
            return place;
        list += strcspn(list, ",");
        list += *list == ',';
    }
    return 0;
}

bool cg_is_wanted(const char *wanted, int index, const char *uuid, const char *name)
{
    size_t length = strlen(wanted);
    // No machine has a hundred devices, so a longer number is part of a name, like "4090".
    if (length <= 2 && is_number(wanted, length))
        return strtol(wanted, NULL, 10) == index;
    if (is_uuid(wanted, length))
        return strncasecmp(wanted, uuid, length) == 0;
    if (length >= BARE_UUID_LENGTH && *uuid && strncasecmp(wanted, uuid + PREFIX_LENGTH, length) == 0)
        return true;
    return strcasestr(name, wanted) != NULL;
}
