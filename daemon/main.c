#include "base/allowance.h"
#include "base/clock.h"
#include "gpu/environment.h"
#include "proto/rpc.h"
#include "server/flags.h"
#include "server/log.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { EXIT_USAGE = 2 };

static void prepare_process(void)
{
    // Were a standard stream closed, a socket could take its number and receive the log.
    int spare = -1;
    do
        spare = open("/dev/null", O_RDWR);
    while (spare >= 0 && spare <= STDERR_FILENO);
    if (spare >= 0)
        close(spare);
    (void)signal(SIGPIPE, SIG_IGN);

    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
#ifdef M_MMAP_THRESHOLD
    // Keep the buffers of one job for the next: faulting fresh pages in costs more than the socket does.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
    // Each heap after the first reserves 64 MiB, and there may be eight for a core, which would use up a `ulimit -v`.
    size_t heaps = 1 + (cg_allowed_mapping_bytes() >> 30);
    if (heaps < 8 * (size_t)cg_allowed_cores(""))
        mallopt(M_ARENA_MAX, (int)heaps);
#endif
    // OpenBLAS, which comes with CHOLMOD, would start a thread for each core as it is loaded. We use none of them.
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
}

static void report_ready(const cg_service *service)
{
    double elapsed_s = (cg_clock_us() - service->started_us) / 1e6;
    const cg_device *device = service->gpu ? cg_gpu_device(service->gpu) : NULL;
    char status[sizeof service->why_no_gpu.message + 64];
    if (device)
        (void)snprintf(status, sizeof status, "ready after %.2f s on %s%s", elapsed_s, device->name,
                       device->software ? ", a software renderer, which only the gpu backend uses" : "");
    else
        (void)snprintf(status, sizeof status, "ready on the CPU alone: %s", service->why_no_gpu.message);
    if (device && device->software && *device->passed_over)
        cg_log("passed over %s", device->passed_over);
    if (device && *device->refusal)
        cg_log("some jobs cannot run on the GPU: %s", device->refusal);
    cg_log("%s", status);
    cg_supervisor_ready(status);
}

static void report_rebuild(const char *failure)
{
    if (failure)
        cg_log("the GPU failed, and its context cannot be rebuilt yet: %s", failure);
    else
        cg_log("the GPU failed, and its context has been rebuilt");
}

static cg_status serve(cg_flags *flags, cg_error *err)
{
    cg_server *server = NULL;
    CG_TRY(cg_server_create(&flags->server, &server, err));
    if (flags->server.socket_path)
        cg_log("listening on %s", flags->server.socket_path);
    if (flags->server.address)
        cg_log("listening on %s", flags->server.address);

    cg_service *service = NULL;
    flags->service.on_ready = report_ready;
    flags->service.gpu.on_rebuild = report_rebuild;
    cg_status status = cg_service_create(&flags->service, &service, err);
    if (status == CG_OK)
        status = cg_server_run(server, service, err);
    cg_server_destroy(server);

    // A driver cannot be interrupted while it compiles, and nothing is left that is worth the wait.
    if (status == CG_OK && !service->ready)
        _exit(EXIT_SUCCESS);
    cg_service_destroy(service);
    return status;
}

int main(int argc, char **argv)
{
    cg_flags flags;
    cg_error error;
    if (cg_flags_parse(argc, argv, &flags, &error) != CG_OK) {
        (void)fprintf(stderr, "cgd: %s\nTry 'cgd --help'.\n", error.message);
        return EXIT_USAGE;
    }
    if (flags.help) {
        cg_flags_print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (flags.version) {
        puts("cgd " CG_VERSION);
        return EXIT_SUCCESS;
    }

    prepare_process();
    cg_gpu_prepare_environment(&flags.service.gpu);
    cg_status status = serve(&flags, &error);
    if (status == CG_OK)
        return EXIT_SUCCESS;
    (void)fprintf(stderr, "cgd: %s\n", error.message);
    return status == CG_ERR_INPUT ? EXIT_USAGE : EXIT_FAILURE;
}
