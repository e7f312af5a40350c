// What lets a command outlive a restart of the daemon, or the loss of its handle: the request that loaded its model,
// and a way to tell that a repeated stream begins as the broken one did.
#pragma once
#include "proto/frame.h"
#include "proto/writer.h"

enum { CG_HANDLE_LENGTH = 32 };

typedef struct cg_kept_model {
    cg_writer load;                     // the finished request; empty if there is no model
    char first[CG_HANDLE_LENGTH + 1];   // the handle that the command knows
    char current[CG_HANDLE_LENGTH + 1]; // the one that the daemon knows
} cg_kept_model;

// Where a finished request names the model by either handle, or NULL.
char *cg_kept_model_find(const cg_kept_model *model, const cg_writer *request);

// Makes a finished request carry the network's file in place of its handle, which no other client's load can then take
// away. `unfinished` is a copy of the writer from before cg_write_finish. Does nothing for another kind of model.
void cg_kept_model_embed(const cg_kept_model *model, const cg_writer *unfinished, cg_writer *request);

typedef struct cg_stream_mark {
    size_t count;
    uint64_t hash;
} cg_stream_mark;

typedef struct cg_replay {
    cg_stream_mark delivered, seen; // in all, and in this attempt
} cg_replay;

// Sets *is_new unless an earlier attempt delivered this chunk. Fails if the attempts differ.
cg_status cg_replay_take(cg_replay *replay, const cg_message *chunk, bool *is_new, cg_error *err);
cg_status cg_replay_end(const cg_replay *replay, cg_error *err);
