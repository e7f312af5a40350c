// --shard I/N: one part of a job, saved for `cgctl merge`.
//
// The file is a series of the protocol's messages. The first, "shard", says which part of which job it is. The daemon's
// replies and chunks follow as they came, so merging can write any format and loses no bit. The last, "end", has the
// CRC-32 of the others.
#pragma once
#include "client/cli/client.h"
#include "client/cli/output/output.h"

extern const cg_option cg_shard_options[];

// Zeroed, it stands for a whole job.
typedef struct cg_shard_writer {
    int index, count; // index from 1
    cg_output output;
    unsigned long checksum;
} cg_shard_writer;

// Does nothing without --shard. With it, checks the other options, opens --output and writes the first message.
// `command` must be one that cgctl merge knows. End with cg_output_discard on the output, in any case.
cg_status cg_shard_open(cg_shard_writer *shard, cg_client *client, const char *command, const char *title,
                        cg_error *err);
cg_status cg_shard_add_reply(cg_shard_writer *shard, const cg_reply *reply, cg_error *err);
cg_status cg_shard_commit(cg_shard_writer *shard, cg_error *err);

// For a message of the client's own: the first opens its params, and the second writes and frees it.
void cg_shard_begin_note(cg_writer *note, const char *method);
cg_status cg_shard_add_note(cg_shard_writer *shard, cg_writer *note, cg_error *err);

unsigned long cg_shard_checksum(unsigned long checksum, const char *line, size_t line_size, cg_payload payload);
