// The methods by which a client shares its memory with the daemon.
#include "proto/methods/common.h"

// clang-format off
#define NUMBER_PARAM \
    {"memory", CG_AS_WHOLE, "Its number on this connection, which the client chooses", CG_RANGE(1, 1e15), CG_REQUIRED}
// clang-format on

const cg_method_spec cg_memory_attach_spec = {
    "Takes the sealed memfd that comes with the request as [shared memory](arrays.md#in-the-protocol).",
    CG_MEMBERS(NUMBER_PARAM, CG_METHOD_PARAMS),
    CG_MEMBERS({"attached", CG_AS_BOOL}),
};

const cg_method_spec cg_memory_import_spec = {
    "Does the same for a descriptor of memory on the card, which CUDA has exported.",
    CG_MEMBERS(NUMBER_PARAM, {"size", CG_AS_WHOLE, "The bytes that were allocated", CG_RANGE(1, 1e15), CG_REQUIRED},
               {"uuid", CG_AS_TEXT, "The card, which must be the daemon's"}, CG_METHOD_PARAMS),
    CG_MEMBERS({"attached", CG_AS_BOOL}),
};

const cg_method_spec cg_memory_detach_spec = {
    "Gives up shared memory.",
    CG_MEMBERS({"memory", CG_AS_WHOLE, CG_RANGE(1, 1e15), CG_REQUIRED}, CG_METHOD_PARAMS),
    CG_MEMBERS({"detached", CG_AS_BOOL}),
};
