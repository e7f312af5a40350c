// What the daemon takes from systemd and tells it. Without systemd, none of this does anything.
#pragma once
#include "rpc/service.h"

#include <stdint.h>

// The listening sockets that were passed in; -1 for a kind that was not.
typedef struct cg_activation {
    int local, remote;
} cg_activation;

cg_status cg_supervisor_sockets(cg_activation *out, cg_error *err);
bool cg_supervisor_is_present(void);

void cg_supervisor_ready(const char *status);
void cg_supervisor_stopping(void);

// Call `feed` from the loop at this interval, unless it is 0. It feeds the watchdog while the GPU's thread lives too.
uint64_t cg_supervisor_interval_ms(void);
void cg_supervisor_feed(const cg_service *service);
