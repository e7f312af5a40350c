// Arrays that a method uses where they lie, which may be in memory that its client has attached (shared_memory.h).
// The client may change such an array at any moment, so nothing read from it may be trusted to stay as it was checked.
// The same holds for what a method reads back from its reply's payload.
#pragma once
#include "gpu/imported.h"
#include "rpc/call.h"

typedef struct cg_placed_array {
    cg_array array;      // array.data is NULL if it is on the card
    char *shared;        // the same place, if it is in attached memory on the host
    cg_imported *device; // if it is on the card, at array.offset_bytes
    size_t number;       // of its block; 0 if it came in the message
} cg_placed_array;

// A required field, neither copied nor converted. It lasts until the method returns.
cg_status cg_params_placed_array(const cg_params *params, const char *name, cg_placed_array *out, cg_error *err);

// An array that the client has given for a result: in attached memory, aligned, and of this shape. On the host
// it counts against the budget.
cg_status cg_params_out_array(const cg_params *params, const char *name, cg_shape shape, cg_placed_array *out,
                              cg_error *err);

// Names such an array in the reply, in place of its values.
void cg_write_placed_array(cg_writer *writer, const char *key, const cg_placed_array *placed);

// Counts an array in attached memory as a payload would count: against that limit, and against the budget.
cg_status cg_call_admit_array(cg_call *call, const cg_placed_array *placed, cg_error *err);

// Replaces an array in attached memory by a copy that belongs to the call. Leaves any other alone.
cg_status cg_call_copy_array(cg_call *call, cg_placed_array *placed, cg_error *err);

// Whether arrays of this size fit the memory that the client has offered for the reply's payload. The limit on a reply
// does not apply there, but the budget does, since the daemon may be the first to touch those pages.
bool cg_call_has_reply_room(const cg_call *call, size_t size_bytes);

// Leaves out the stream that was asked for, if its rows fit that memory and take a small part of the budget.
void cg_call_prefer_whole(cg_call *call, size_t size_bytes);
