// The daemon's counters in Prometheus's text format. They name no user.
#pragma once
#include "rpc/service.h"

#include <stdio.h>

void cg_metrics_print(FILE *stream, cg_service *service);
