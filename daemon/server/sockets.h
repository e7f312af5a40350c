// Opens the listening sockets. Each function gives a descriptor that already listens.
#pragma once
#include "base/error.h"

#include <sys/stat.h>

// Only the owner may connect. A socket left by a dead daemon is replaced; a live one, or any other file, never is.
// `identity` lets cg_socket_remove leave alone a socket that has since taken the path.
cg_status cg_socket_listen_unix(const char *path, int *descriptor, struct stat *identity, cg_error *err);
cg_status cg_socket_share(const char *path, const char *group, cg_error *err); // lets its members connect too
void cg_socket_remove(const char *path, const struct stat *identity);

// `address` is HOST:PORT, with an IPv6 host in brackets.
cg_status cg_socket_listen_tcp(const char *address, int *descriptor, cg_error *err);
