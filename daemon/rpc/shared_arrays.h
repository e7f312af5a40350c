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

// An array that the client has given for a result: in attached memory, aligned, and of this shape.
cg_status cg_params_out_array(const cg_params *params, const char *name, cg_shape shape, cg_placed_array *out,
                              cg_error *err);

// Names such an array in the reply, in place of its values.
void cg_write_placed_array(cg_writer *writer, const char *key, const cg_placed_array *placed);

// For an array that the method is about to read: refuses one that passes the limit on a payload.
cg_status cg_call_admit_array(cg_call *call, const cg_placed_array *placed, cg_error *err);

// Replaces an array in attached memory by a copy that belongs to the call. Leaves any other alone.
cg_status cg_call_copy_array(cg_call *call, cg_placed_array *placed, cg_error *err);

// Whether arrays of this size fit the memory that the client has offered for the reply's payload. There they cost the
// daemon nothing, the limit on a reply does not apply to them, and a method may leave out the stream that was asked
// for.
bool cg_call_has_reply_room(const cg_call *call, size_t size_bytes);

// For a method that gathers its rows before it writes them: leaves the stream out if the rows fit that memory, and
// take only a small part of the daemon's.
void cg_call_prefer_whole(cg_call *call, size_t size_bytes);
