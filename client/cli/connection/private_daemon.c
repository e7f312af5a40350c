#include "client/cli/connection/private_daemon.h"

#include "base/clock.h"
#include "client/cli/connection/dial.h"
#include "client/formats/input/input.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

static const char idle_exit_s[] = "600";

enum {
    START_TIMEOUT_S = 120, // a first start compiles every shader
    START_POLL_US = 2000,
    MAX_FOLDER_BYTES = 70, // leaves room for the names within the length of a socket path
};

static bool is_program_in(const char *folder, int folder_length, char *program)
{
    char candidate[PATH_MAX];
    struct stat status;
    return snprintf(candidate, sizeof candidate, "%.*s/cgd", folder_length, folder) < (int)sizeof candidate &&
           stat(candidate, &status) == 0 && S_ISREG(status.st_mode) && access(candidate, X_OK) == 0 &&
           realpath(candidate, program);
}

static bool find_program(char *program)
{
    char self[PATH_MAX] = {0};
    if (readlink("/proc/self/exe", self, sizeof self - 1) > 0 && is_program_in(dirname(self), PATH_MAX, program))
        return true;
    for (const char *folders = getenv("PATH"); folders && *folders;) {
        const size_t length = strcspn(folders, ":");
        if (is_program_in(folders, (int)length, program))
            return true;
        folders += length + (folders[length] == ':');
    }
    return false;
}

// Anyone can make a name under /tmp first, so a folder that exists is used only if it is ours alone.
static bool make_private_folder(const char *parent, char *folder)
{
    if (!parent || parent[0] != '/' ||
        snprintf(folder, MAX_FOLDER_BYTES, "%s/cgd-%u", parent, (unsigned)geteuid()) >= MAX_FOLDER_BYTES)
        return false;
    mkdir(folder, S_IRWXU);
    struct stat status;
    return lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

static uLong hash_text(uLong hash, const char *text)
{
    return text ? crc32_z(hash, (const Bytef *)text, strlen(text) + 1) : crc32_z(hash, (const Bytef *)"\n", 1);
}

static unsigned family_hash(const char *program)
{
    return (unsigned)hash_text(hash_text(hash_text(0, program), getenv("SLURM_JOB_ID")),
                               getenv("CUDA_VISIBLE_DEVICES"));
}

static unsigned build_hash(const struct stat *status)
{
    const long long identity[] = {(long long)status->st_ino, status->st_size, status->st_mtim.tv_sec,
                                  status->st_mtim.tv_nsec};
    return (unsigned)crc32_z(0, (const Bytef *)identity, sizeof identity);
}

cg_status cg_private_daemon_locate(cg_private_daemon *daemon, cg_error *err)
{
    struct stat status;
    if (!find_program(daemon->program) || stat(daemon->program, &status) != 0)
        return cg_fail(err, CG_ERR_SYSTEM,
                       "no daemon is running, and there is no cgd beside cgctl or on PATH to start");

    char folder[MAX_FOLDER_BYTES];
    if (!make_private_folder(getenv("XDG_RUNTIME_DIR"), folder) && !make_private_folder(getenv("TMPDIR"), folder) &&
        !make_private_folder("/tmp", folder))
        return cg_fail(err, CG_ERR_SYSTEM,
                       "cannot start a daemon: %s must be a folder that is yours alone; or set TMPDIR to another place",
                       folder);

    snprintf(daemon->family, sizeof daemon->family, "%s/%08x", folder, family_hash(daemon->program));
    snprintf(daemon->socket_path, sizeof daemon->socket_path, "%s-%08x.sock", daemon->family, build_hash(&status));
    snprintf(daemon->log_path, sizeof daemon->log_path, "%s.log", daemon->family);
    return CG_OK;
}

// The kernel names the process behind a socket, so no stale process id can be signalled.
static void retire(const char *socket_path)
{
    const int descriptor = cg_dial_unix(socket_path);
    if (descriptor < 0) {
        unlink(socket_path);
        return;
    }
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid > 0 && peer.pid != getpid())
        kill(peer.pid, SIGTERM);
    close(descriptor);
}

static void retire_other_builds(const cg_private_daemon *daemon)
{
    char pattern[sizeof daemon->socket_path];
    snprintf(pattern, sizeof pattern, "%s-*.sock", daemon->family);
    glob_t sockets;
    if (glob(pattern, GLOB_NOSORT, NULL, &sockets) != 0)
        return;
    for (size_t i = 0; i < sockets.gl_pathc; i++)
        if (strcmp(sockets.gl_pathv[i], daemon->socket_path) != 0)
            retire(sockets.gl_pathv[i]);
    globfree(&sockets);
}

// closefrom came with glibc 2.34, which the wheel cannot count on.
static void close_other_descriptors(void)
{
    glob_t open_files;
    if (glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &open_files) != 0)
        return;
    for (size_t i = 0; i < open_files.gl_pathc; i++) {
        const long descriptor = strtol(strrchr(open_files.gl_pathv[i], '/') + 1, NULL, 10);
        if (descriptor > STDERR_FILENO)
            close((int)descriptor);
    }
    globfree(&open_files);
}

// Keeps nothing of the caller's: a pipe left open would make `cgctl ... | head` wait for the daemon.
_Noreturn static void become_daemon(const cg_private_daemon *daemon)
{
    unlink(daemon->log_path); // an older daemon may still be writing to it
    if (setsid() < 0 || chdir("/") != 0 || dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) < 0 ||
        dup2(open(daemon->log_path, O_WRONLY | O_CREAT | O_APPEND, 0600), STDOUT_FILENO) < 0 ||
        dup2(STDOUT_FILENO, STDERR_FILENO) < 0)
        _exit(EXIT_FAILURE);
    close_other_descriptors();
    execl(daemon->program, daemon->program, "--socket", daemon->socket_path, "--idle-exit", idle_exit_s, (char *)NULL);
    perror(daemon->program);
    _exit(EXIT_FAILURE);
}

static void explain_failed_start(const cg_private_daemon *daemon, const char *what_happened, cg_error *err)
{
    cg_input log;
    const char *last_line = "";
    if (cg_input_read(&log, daemon->log_path, err) == CG_OK) {
        while (log.size_bytes > 0 && log.bytes[log.size_bytes - 1] == '\n')
            log.bytes[--log.size_bytes] = '\0';
        const char *newline = strrchr(log.bytes, '\n');
        last_line = newline ? newline + 1 : log.bytes;
    }
    cg_fail(err, CG_ERR_SYSTEM, "%s %s (log: %s)%s%s", daemon->program, what_happened, daemon->log_path,
            *last_line ? ": " : "", last_line);
    cg_input_release(&log);
}

static int start_and_dial(const cg_private_daemon *daemon, cg_error *err)
{
    retire_other_builds(daemon);
    const pid_t child = fork();
    if (child == 0)
        become_daemon(daemon);
    if (child < 0) {
        cg_fail(err, CG_ERR_SYSTEM, "cannot start %s: %s", daemon->program, strerror(errno));
        return -1;
    }
    for (const double deadline_us = cg_clock_us() + START_TIMEOUT_S * 1e6; cg_clock_us() < deadline_us;) {
        usleep(START_POLL_US);
        const bool ended = waitpid(child, NULL, WNOHANG) != 0;
        const int descriptor = cg_dial_unix(daemon->socket_path);
        if (descriptor >= 0)
            return descriptor;
        if (ended) {
            explain_failed_start(daemon, "did not start", err);
            return -1;
        }
    }
    kill(child, SIGKILL);
    explain_failed_start(daemon, "took too long to start", err);
    return -1;
}

int cg_private_daemon_dial(const cg_private_daemon *daemon, cg_error *err)
{
    int descriptor = cg_dial_unix(daemon->socket_path);
    if (descriptor >= 0)
        return descriptor;

    char lock_path[sizeof daemon->socket_path];
    snprintf(lock_path, sizeof lock_path, "%s.lock", daemon->family);
    const int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0 || flock(lock, LOCK_EX) != 0) {
        cg_fail(err, CG_ERR_SYSTEM, "cannot lock %s: %s", lock_path, strerror(errno));
    } else {
        descriptor = cg_dial_unix(daemon->socket_path); // whoever held the lock may have started it
        if (descriptor < 0)
            descriptor = start_and_dial(daemon, err);
    }
    if (lock >= 0)
        close(lock);
    return descriptor;
}
