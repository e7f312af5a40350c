// The daemon without its sockets, for the fuzz targets: a service with tight limits and no GPU, to which one request at
// a time is served on the calling thread. A broken promise aborts, and libFuzzer then saves the input.
#pragma once
#include "rpc/request.h"

#include <stdint.h>

#define REQUIRE(condition) ((condition) ? (void)0 : rig_fail(#condition, __FILE__, __LINE__))
_Noreturn void rig_fail(const char *condition, const char *file, int line);

extern const cg_peer rig_peer; // checks each message that is sent

// Each input gets a service of its own, so that it can be replayed alone. Closing requires that no memory is claimed.
cg_service *rig_open(void);
void rig_close(cg_service *service);

// Serves a line with its payload, and requires the one reply that it is due. Returns that for the caller to delete, or
// NULL if there is none or it is large. A long job is cancelled, and must then stop. A line that speaks of memory finds
// its payload in memory 1 too, and nothing in memory 2; and it comes with a descriptor, sealed if the line's length is
// even.
cJSON *rig_serve(cg_service *service, const char *line, const void *payload, size_t payload_bytes);

// Serves a file as the payload of a request whose params are `before`, the reference to the file, and `after`.
typedef struct rig_job {
    const char *method, *before, *after;
} rig_job;
void rig_serve_file(const rig_job *job, const uint8_t *file, size_t size_bytes);

// What libFuzzer calls and offers.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
