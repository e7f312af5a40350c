#include "server/sockets.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <libgen.h>
#include <netdb.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { SOCKET_TYPE = SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, LOCK_TRIES = 200, LOCK_PAUSE_US = 5000 };

static cg_status cannot_listen(const char *where, cg_error *err)
{
    return cg_fail(err, CG_ERR_SYSTEM, "cannot listen on %s: %s", where, strerror(errno));
}

// Keeps two daemons that start together from each taking the other's new socket for a stale one. Anyone may hold a
// lock on a folder, so this gives up after a while. Returns a descriptor to close, or -1.
static int lock_folder(struct sockaddr_un address)
{
    int folder = open(dirname(address.sun_path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int i = 0; folder >= 0 && i < LOCK_TRIES && flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; i++)
        usleep(LOCK_PAUSE_US);
    return folder;
}

static cg_status clear_stale(const struct sockaddr_un *address, cg_error *err)
{
    const char *path = address->sun_path;
    struct stat found;
    if (lstat(path, &found) != 0)
        return CG_OK;
    if (!S_ISSOCK(found.st_mode))
        return cg_fail(err, CG_ERR_SYSTEM, "cannot listen on %s: it exists and is not a socket", path);

    int probe = socket(AF_UNIX, SOCKET_TYPE, 0);
    if (probe < 0)
        return cannot_listen(path, err);
    int outcome = connect(probe, (const struct sockaddr *)address, sizeof *address) == 0 ? 0 : errno;
    close(probe);
    if (outcome == 0 || outcome == EAGAIN)
        return cg_fail(err, CG_ERR_SYSTEM, "another daemon is already listening on %s", path);
    errno = outcome;
    bool cleared = outcome == ENOENT || (outcome == ECONNREFUSED && unlink(path) == 0);
    return cleared ? CG_OK : cannot_listen(path, err);
}

static cg_status take_path(int descriptor, const struct sockaddr_un *address, struct stat *identity, cg_error *err)
{
    const char *path = address->sun_path;
    CG_TRY(clear_stale(address, err));
    // Nobody can connect before listen, so the mode is in place in time.
    if (bind(descriptor, (const struct sockaddr *)address, sizeof *address) != 0 ||
        chmod(path, S_IRUSR | S_IWUSR) != 0 || lstat(path, identity) != 0 || listen(descriptor, SOMAXCONN) != 0)
        return cannot_listen(path, err);
    return CG_OK;
}

cg_status cg_socket_listen_unix(const char *path, int *descriptor, struct stat *identity, cg_error *err)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = strlen(path);
    if (length == 0 || length >= sizeof address.sun_path)
        return cg_fail(err, CG_ERR_INPUT, "a socket's path must have 1 to %zu bytes, and '%s' has %zu",
                       sizeof address.sun_path - 1, path, length);
    memcpy(address.sun_path, path, length + 1);
    int listener = socket(AF_UNIX, SOCKET_TYPE, 0);
    if (listener < 0)
        return cannot_listen(path, err);

    int folder = lock_folder(address);
    cg_status status = take_path(listener, &address, identity, err);
    if (folder >= 0)
        close(folder);
    if (status == CG_OK)
        *descriptor = listener;
    else
        close(listener);
    return status;
}

cg_status cg_socket_share(const char *path, const char *group, cg_error *err)
{
    const struct group *found = getgrnam(group);
    if (!found)
        return cg_fail(err, CG_ERR_INPUT, "there is no group named '%s'", group);
    if (lchown(path, (uid_t)-1, found->gr_gid) != 0 || chmod(path, S_IRUSR | S_IWUSR | S_IRGRP | S_IWGRP) != 0)
        return cg_fail(err, CG_ERR_SYSTEM, "cannot give %s to the group %s: %s", path, group, strerror(errno));
    return CG_OK;
}

void cg_socket_remove(const char *path, const struct stat *identity)
{
    struct stat found;
    if (lstat(path, &found) == 0 && found.st_dev == identity->st_dev && found.st_ino == identity->st_ino)
        unlink(path);
}

static cg_status resolve(const char *address, struct addrinfo **found, cg_error *err)
{
    const char *colon = strrchr(address, ':');
    char *end = NULL;
    long port = colon ? strtol(colon + 1, &end, 10) : 0;
    if (port < 1 || port > 65535 || *end || colon == address)
        return cg_fail(err, CG_ERR_INPUT, "'%s' is not HOST:PORT, such as 127.0.0.1:7400", address);
    int brackets = address[0] == '[' && colon[-1] == ']';
    char host[NI_MAXHOST];
    (void)snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * brackets, address + brackets);

    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int code = getaddrinfo(host, colon + 1, &hints, found);
    return code == 0 ? CG_OK : cg_fail(err, CG_ERR_SYSTEM, "cannot listen on %s: %s", address, gai_strerror(code));
}

cg_status cg_socket_listen_tcp(const char *address, int *descriptor, cg_error *err)
{
    struct addrinfo *found = NULL;
    CG_TRY(resolve(address, &found, err));
    // For a name of both kinds, such as localhost, IPv4 is what every client can reach.
    const struct addrinfo *chosen = found;
    for (const struct addrinfo *other = found; other; other = other->ai_next)
        if (other->ai_family == AF_INET && chosen->ai_family != AF_INET)
            chosen = other;

    const int on = 1;
    int listener = socket(chosen->ai_family, SOCKET_TYPE, 0);
    bool listening = listener >= 0 && setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
                     bind(listener, chosen->ai_addr, chosen->ai_addrlen) == 0 && listen(listener, SOMAXCONN) == 0;
    cg_status status = listening ? CG_OK : cannot_listen(address, err);
    freeaddrinfo(found);
    if (listening)
        *descriptor = listener;
    else if (listener >= 0)
        close(listener);
    return status;
}
