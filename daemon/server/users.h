// Who is behind a connection: the kernel's word for the Unix socket, and the host's address for TCP.
#pragma once
#include "base/share.h"
#include "server/workers.h"

#include <netinet/in.h>
#include <sys/types.h>

typedef struct cg_user {
    cg_party party;
    cg_lane lane;
    bool is_local, is_administrator; // root and the daemon's own user administer it
    uid_t uid;
    char label[INET6_ADDRSTRLEN + 8]; // "1000" or "tcp:10.0.0.7"
    char name[64];
    atomic_bool looked_up, has_name;
    struct cg_user *next;
} cg_user;

// On the loop only. A user is kept until the end, so its accounts outlast its connections.
typedef struct cg_users {
    cg_user *first;
    size_t count;
    cg_user others; // for those who cannot be told apart, or come after too many
} cg_users;

void cg_users_init(cg_users *users);
void cg_users_free(cg_users *users);
cg_user *cg_users_identify(cg_users *users, int descriptor, bool tcp);

void cg_user_look_up(cg_user *user);           // may wait for a directory service, so never on the loop
const char *cg_user_name(const cg_user *user); // the label, until the name is known
