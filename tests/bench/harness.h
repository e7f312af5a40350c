// What the benchmarks in C share. A function that cannot do its job prints why and exits.
#pragma once
#include "client/cli/client.h"

#include <sys/types.h>

_Noreturn void bench_die(const char *format, ...) __attribute__((format(printf, 1, 2)));

// A cgd from PATH on a socket of its own, and a connection to it. It does not outlive the benchmark.
typedef struct bench_daemon {
    pid_t pid;
    char folder[32], socket_path[48];
    cg_client client; // for cg_client_begin_request
} bench_daemon;

// Returns once it accepts connections, with CGD_SOCKET naming it. `flags` ends in NULL, and may be NULL.
void bench_daemon_start(bench_daemon *daemon, const char *const *flags);
void bench_daemon_stop(bench_daemon *daemon);

// Sends the request begun on daemon->client. The caller releases the reply.
cg_reply bench_call(bench_daemon *daemon, const cg_chunk_reader *chunks);

double bench_peak_mb(pid_t pid); // of resident memory

// Start-up leaves a peak above what the daemon then holds, which would hide the job's. Returns whether it is gone.
bool bench_reset_peak(pid_t pid);

int bench_core_count(void); // that this process may use

// Prints the device and the number of cores, which every figure needs. Returns whether there is a real GPU.
bool bench_print_hardware(bench_daemon *daemon);

// Runs a program from PATH, which must exit with 0, and returns the wall time. Its standard output is dropped.
double bench_command_us(const char *const *argv);
double bench_command_exiting_us(const char *const *argv, int highest_exit_code);

double bench_median(double *samples, size_t count); // sorts them

// Prints how many times faster we were than a peer.
void bench_print_ratio(const char *label, double ours_us, const char *peer, double peer_us);

// Puts the path of a file under CGD_TEST_DATA in path[PATH_MAX]. If it is not there, says so and returns false.
bool bench_find_data(const char *relative_path, char *path);
