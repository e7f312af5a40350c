// How every fallible function reports: a status to branch on, and a message that a user can act on.
#pragma once

typedef enum cg_status {
    CG_OK = 0,
    CG_ERR_INPUT,       // the request or its file is wrong
    CG_ERR_LIMIT,       // the request passes one of the daemon's limits
    CG_ERR_UNAVAILABLE, // the backend that was asked for cannot run it
    CG_ERR_CANCELLED,
    CG_ERR_MEMORY,
    CG_ERR_DEVICE, // the GPU or its driver failed
    CG_ERR_SYSTEM, // the operating system refused
} cg_status;

typedef struct cg_error {
    cg_status status;
    int line;       // of the input file, from 1; 0 when no line is at fault
    char field[96]; // the request field at fault, or empty
    char message[512];
} cg_error;

// Each fills err and returns the status, so that a failure reads `return cg_fail(...)`. A message that is too long
// is cut at a character boundary. The last two fail with CG_ERR_INPUT.
cg_status cg_fail(cg_error *err, cg_status status, const char *format, ...) __attribute__((format(printf, 3, 4)));
cg_status cg_fail_line(cg_error *err, int line, const char *format, ...) __attribute__((format(printf, 3, 4)));
cg_status cg_fail_field(cg_error *err, const char *field, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Returns from the calling function unless the call succeeds. For use where nothing needs undoing.
#define CG_TRY(call)              \
    do {                          \
        cg_status tried = (call); \
        if (tried != CG_OK)       \
            return tried;         \
    } while (0)
