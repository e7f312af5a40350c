#include "server/supervisor.h"

#include "server/log.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <systemd/sd-daemon.h>

cg_status cg_supervisor_sockets(cg_activation *out, cg_error *err)
{
    *out = (cg_activation){-1, -1};
    int count = sd_listen_fds(0);
    for (int descriptor = SD_LISTEN_FDS_START; descriptor < SD_LISTEN_FDS_START + count; descriptor++) {
        int *kind = sd_is_socket(descriptor, AF_UNIX, SOCK_STREAM, 1) > 0             ? &out->local
                    : sd_is_socket_inet(descriptor, AF_UNSPEC, SOCK_STREAM, 1, 0) > 0 ? &out->remote
                                                                                      : NULL;
        if (!kind || *kind >= 0)
            return cg_fail(err, CG_ERR_INPUT,
                           "the socket unit may pass one Unix and one TCP ListenStream, with Accept=no");
        *kind = descriptor;
    }
    return CG_OK;
}

bool cg_supervisor_is_present(void)
{
    return getenv("NOTIFY_SOCKET") || sd_listen_fds(0) > 0;
}

void cg_supervisor_ready(const char *status)
{
    sd_notifyf(0, "READY=1\nSTATUS=%s", status);
}

void cg_supervisor_stopping(void)
{
    sd_notify(0, "STOPPING=1\nSTATUS=finishing the running jobs");
}

uint64_t cg_supervisor_interval_ms(void)
{
    uint64_t period_us = 0;
    return sd_watchdog_enabled(0, &period_us) > 0 ? period_us / 4000 + 1 : 0;
}

void cg_supervisor_feed(const cg_service *service)
{
    double silent_s = service->ready && service->gpu ? cg_gpu_silent_s(service->gpu) : 0;
    if (silent_s <= (double)service->options.limits.device_stall_seconds)
        sd_notify(0, "WATCHDOG=1");
    else
        cg_log("the GPU has not answered for %.0f s (device_stall_seconds), so the watchdog is not fed", silent_s);
}
