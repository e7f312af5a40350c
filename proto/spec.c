#include "proto/spec.h"

#include <string.h>

// NOLINTNEXTLINE(misc-no-recursion): as deep as the descriptions share rows
const cg_member *cg_member_find(const cg_member *members, const char *name)
{
    for (const cg_member *member = members; member && member->name; member++) {
        const cg_member *found = member->shared ? cg_member_find(member->shared, name) : NULL;
        if (found)
            return found;
        if (!member->shared && member->name[0] == name[0] && strcmp(member->name, name) == 0)
            return member;
    }
    return NULL;
}
