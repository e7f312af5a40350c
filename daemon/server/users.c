#include "server/users.h"

#include <netdb.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_USERS = 4096 };

void cg_users_init(cg_users *users)
{
    *users = (cg_users){.others.label = "others"};
    TAILQ_INIT(&users->others.lane.backlog);
}

void cg_users_free(cg_users *users)
{
    for (cg_user *user = users->first, *next = NULL; user; user = next) {
        next = user->next;
        free(user);
    }
}

static bool read_local(int descriptor, cg_user *user)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return false;
    user->is_local = true;
    user->is_administrator = peer.uid == 0 || peer.uid == geteuid();
    user->uid = peer.uid;
    (void)snprintf(user->label, sizeof user->label, "%u", (unsigned)peer.uid);
    return true;
}

static bool read_remote(int descriptor, cg_user *user)
{
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    char host[INET6_ADDRSTRLEN];
    if (getpeername(descriptor, (struct sockaddr *)&address, &size) != 0 ||
        getnameinfo((struct sockaddr *)&address, size, host, sizeof host, NULL, 0, NI_NUMERICHOST) != 0)
        return false;
    (void)snprintf(user->label, sizeof user->label, "tcp:%s", host);
    return true;
}

cg_user *cg_users_identify(cg_users *users, int descriptor, bool tcp)
{
    cg_user seen = {.next = users->first};
    if (!(tcp ? read_remote(descriptor, &seen) : read_local(descriptor, &seen)))
        return &users->others;
    for (cg_user *user = users->first; user; user = user->next)
        if (strcmp(user->label, seen.label) == 0)
            return user;
    cg_user *added = users->count < MAX_USERS || seen.is_administrator ? malloc(sizeof *added) : NULL;
    if (!added)
        return &users->others;
    *added = seen;
    TAILQ_INIT(&added->lane.backlog);
    users->first = added;
    users->count++;
    return added;
}

void cg_user_look_up(cg_user *user)
{
    if (!user->is_local || user->looked_up || atomic_exchange(&user->looked_up, true))
        return;
    struct passwd entry, *found = NULL;
    char strings[4096];
    if (getpwuid_r(user->uid, &entry, strings, sizeof strings, &found) == 0 && found) {
        (void)snprintf(user->name, sizeof user->name, "%s", found->pw_name);
        user->has_name = true;
    }
}

const char *cg_user_name(const cg_user *user)
{
    return user->has_name ? user->name : user->label;
}
