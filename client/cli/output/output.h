// Output files that appear whole or not at all: each is written unnamed or under a temporary name, and takes its own
// name on commit. The path "-" is standard output; a device or a pipe is written in place.
//
//     cg_output output = {0};
//     CG_TRY(cg_output_add_given(&output, arguments, err));
//     ... the job ...
//     CG_FOR_EACH_OUTPUT (file, &output)
//         write(file->stream, file->path);
//     CG_TRY(cg_output_commit(&output, err));
#pragma once
#include "proto/options.h"

#include <stdio.h>

// A list of files, which is empty when zeroed.
typedef struct cg_output {
    FILE *stream;                   // write errors are found on commit
    const char *path;               // borrowed
    char *target;                   // the path with links followed; NULL when written in place
    char *temporary;                // its name until the commit, if it has one
    int descriptor;                 // of the stream, when there is a target
    const struct cg_format *format; // if it was added through client/formats/formats.h
    struct cg_output *next;
} cg_output;

#define CG_FOR_EACH_OUTPUT(file, output) \
    for (const cg_output *(file) = (output); (file) && (file)->stream; (file) = (file)->next)

// Adds one file, or each --output. Do so before starting a job, so that a path that cannot be written, or that is
// another of the command's files (see overwrite.h), is found before the work is done.
cg_status cg_output_add(cg_output *output, const cg_arguments *arguments, const char *path, cg_error *err);
cg_status cg_output_add_given(cg_output *output, const cg_arguments *arguments, cg_error *err);

// Fails, naming the cause, if a write has failed so far. It lets a long job stop early.
cg_status cg_output_check(const cg_output *output, cg_error *err);

// Each closes every file. No older file is replaced until all the new ones have been written. Discarding a zeroed,
// failed or committed list does nothing, so it suits a common exit path.
cg_status cg_output_commit(cg_output *output, cg_error *err);
void cg_output_discard(cg_output *output);

// Writes the same text to each --output, or without one to standard output; the first opens and the second commits.
cg_status cg_output_add_given_or_standard(cg_output *output, const cg_arguments *arguments, cg_error *err);
cg_status cg_output_commit_text(cg_output *output, const char *text, size_t size_bytes, cg_error *err);

const char *cg_output_path(const cg_arguments *arguments, size_t index); // of each --output, then NULL
bool cg_is_standard_output(const char *path);

// An unnamed read-write file for rows that must wait their turn. The caller closes it.
cg_status cg_spool_open(FILE **spool, cg_error *err);

// Whether path ends in the extension (".csv"), in any letter case.
bool cg_path_has_extension(const char *path, const char *extension);
