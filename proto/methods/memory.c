// The methods by which a client shares its memory with the daemon.
#include "proto/methods/common.h"

const cg_method_spec cg_memory_attach_spec = {
    "Takes the [shared memory](arrays.md#in-the-protocol) whose descriptor comes with the request.",
    CG_MEMBERS({"memory", CG_AS_WHOLE, "Its number on this connection, which the client chooses", CG_RANGE(1, 1e15),
                CG_REQUIRED},
               {"device", CG_AS_CHOICE, "A sealed memfd, or memory that CUDA has exported", .choices = "cpu cuda",
                CG_DEFAULT(0)},
               {"size", CG_AS_WHOLE, "For `cuda`: the bytes that were allocated", CG_RANGE(1, 1e15)},
               {"uuid", CG_AS_TEXT, "For `cuda`: the card, which must be the daemon's"}, CG_METHOD_PARAMS),
    CG_MEMBERS({"attached", CG_AS_BOOL}),
};

const cg_method_spec cg_memory_detach_spec = {
    "Gives up shared memory.",
    CG_MEMBERS({"memory", CG_AS_WHOLE, CG_RANGE(1, 1e15), CG_REQUIRED}, CG_METHOD_PARAMS),
    CG_MEMBERS({"detached", CG_AS_BOOL}),
};
