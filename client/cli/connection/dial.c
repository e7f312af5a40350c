#include "client/cli/connection/dial.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { CONNECT_TIMEOUT_S = 10 };

bool cg_is_tcp_address(const char *address)
{
    return strchr(address, ':') && !strchr(address, '/');
}

static int connect_to(const struct sockaddr *address, socklen_t length)
{
    const int descriptor = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return -1;
    const struct timeval bounded = {.tv_sec = CONNECT_TIMEOUT_S}, unbounded = {0};
    setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &bounded, sizeof bounded);
    if (connect(descriptor, address, length) != 0) {
        const int reason = errno == EINPROGRESS || errno == EAGAIN ? ETIMEDOUT : errno;
        close(descriptor);
        errno = reason;
        return -1;
    }
    setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &unbounded, sizeof unbounded);
    return descriptor;
}

int cg_dial_unix(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (snprintf(address.sun_path, sizeof address.sun_path, "%s", path) >= (int)sizeof address.sun_path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    return connect_to((const struct sockaddr *)&address, sizeof address);
}

static int dial_tcp(const char *address, const char **reason)
{
    const char *colon = strrchr(address, ':');
    const int brackets = address[0] == '[' && colon[-1] == ']';
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * brackets, address + brackets);

    struct addrinfo *candidates;
    const int code =
        getaddrinfo(*host ? host : NULL, colon + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &candidates);
    if (code != 0) {
        *reason = gai_strerror(code);
        return -1;
    }
    int descriptor = -1;
    for (const struct addrinfo *candidate = candidates; candidate && descriptor < 0; candidate = candidate->ai_next)
        descriptor = connect_to(candidate->ai_addr, candidate->ai_addrlen);
    if (descriptor < 0) {
        *reason = strerror(errno);
    } else {
        const int on = 1;
        setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        setsockopt(descriptor, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
    }
    freeaddrinfo(candidates);
    return descriptor;
}

int cg_dial(const char *address, cg_error *err)
{
    const char *reason = NULL;
    const int descriptor = cg_is_tcp_address(address) ? dial_tcp(address, &reason) : cg_dial_unix(address);
    if (descriptor < 0)
        cg_fail(err, CG_ERR_SYSTEM, "cannot reach a daemon at %s: %s", address, reason ? reason : strerror(errno));
    return descriptor;
}
