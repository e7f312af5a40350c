// The daemon that cgctl starts for a user who has no other.
//
// Its files lie in a folder that only the user can enter, named by two hashes. The family hash covers the path of the
// cgd binary and the variables that decide which hardware it may use, so separate installations and Slurm jobs never
// meet. The build hash covers the binary's identity, so a rebuilt cgd gets a new socket, and whoever starts it asks the
// family's older daemons to finish their jobs and leave.
//
//     FAMILY-BUILD.sock    FAMILY.lock, held while starting    FAMILY.log
#pragma once
#include "base/error.h"

#include <limits.h>

typedef struct cg_private_daemon {
    char program[PATH_MAX];
    char family[80]; // the folder and the family hash
    char socket_path[104], log_path[104];
} cg_private_daemon;

// Finds cgd, beside this program or else on PATH, and makes the folder.
cg_status cg_private_daemon_locate(cg_private_daemon *daemon, cg_error *err);

// Connects, starting the daemon if it is not running. Returns the socket, or -1.
int cg_private_daemon_dial(const cg_private_daemon *daemon, cg_error *err);
