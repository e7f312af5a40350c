// One run of cgctl, as a command sees it. A command returns a status and leaves the reason in client->err; main prints
// it and chooses the exit code. A job looks like this:
//
//     cg_writer *params = cg_client_begin_job(client, "matrix.solve");
//     cg_write_file(params, "inp", input->bytes, input->size_bytes);
//     cg_reply reply;
//     CG_TRY(cg_client_call(client, NULL, &reply));
//     ...
//     cg_reply_release(&reply);
#pragma once
#include "client/cli/connection/recovery.h"
#include "proto/options.h"

// For a command whose work takes several jobs; otherwise zeroed.
typedef struct cg_series {
    double done, total, started_us; // the progress bar counts each job's work on from `done`
    const char *backend;            // unless NULL, what later jobs ask for in place of --backend
} cg_series;

typedef struct cg_client {
    cg_arguments arguments;
    cg_error err;
    const char *blamed_path; // input errors are printed as `blamed_path:LINE: message`; may be NULL
    bool not_converged;      // gives exit code 1; cg_client_call sets it from the result's status
    cg_series series;
    bool keeps_best; // for a search: the first Ctrl-C asks for the best so far, and ends cgctl once the command has

    // The rest belongs to client.c.
    struct cg_daemon_connection *connection; // opened by the first call
    cg_writer request;
    int request_id;
    bool has_work; // a job or a model, which is worth waiting out a restart for
    bool was_interrupted;
    cg_kept_model model;
    cg_replay replay;
    cJSON *more_errors; // data.errors of the last failed call
} cg_client;

// A result or a chunk.
typedef struct cg_reply {
    const cJSON *json;  // the reply's `result`, or the chunk's `params`
    cg_payload payload; // for cg_array_open
    const char *text;   // [text_size]: `json` as the daemon wrote it, with exact numbers; no closing NUL
    size_t text_size;

    cg_message message;
    cJSON *root;
} cg_reply;

// Takes the `chunk` notifications of a call, each borrowed until it returns. A failure ends the call.
typedef struct cg_chunk_reader {
    cg_status (*read)(void *context, const cg_reply *chunk, cg_error *err);
    void *context;
} cg_chunk_reader;

// Options for a command's groups.
extern const cg_option cg_connection_options[]; // --socket, --token-file: for every command that calls the daemon
extern const cg_option cg_job_options[];        // --backend, --json, --timings

// Each starts a request and returns its writer, inside the open `params` object, with arrays set to go in binary.
// A job also gets every given option that has a `param`, and asks for progress when there is a terminal to show it.
// Add "binary" and "stream" for a reply in those forms.
cg_writer *cg_client_begin_request(cg_client *client, const char *method);
cg_writer *cg_client_begin_job(cg_client *client, const char *method);

// Sends the request that was begun and waits for its reply, showing progress; Ctrl-C cancels it. `chunks` may be NULL.
// An error from the daemon becomes client->err. On failure *reply is zeroed. If the daemon restarts meanwhile, the
// request is sent again, and `chunks` sees each chunk once.
cg_status cg_client_call(cg_client *client, const cg_chunk_reader *chunks, cg_reply *reply);
// Like cg_client_call, for a `load` method. The handle then works until the command ends, however it ends, and no
// longer: the model is loaded again if the daemon loses it. One model at a time.
cg_status cg_client_load(cg_client *client, cg_reply *reply);
void cg_reply_release(cg_reply *reply); // accepts a zeroed one

void cg_client_release(cg_client *client);
