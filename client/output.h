// An output file that appears whole or not at all: it is written unnamed or under a temporary name, and takes its own
// name on commit. The path "-" is standard output; a device or a pipe is written in place.
#pragma once
#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

typedef struct cg_output {
    FILE *stream;     // seekable when the path is an ordinary file; write errors are found on commit
    const char *path; // borrowed
    char *target;     // the path with links followed; NULL when written in place
    char *temporary;  // its name until the commit, if it has one
} cg_output;

// Open before starting a job, so that a path that cannot be written is found before the work is done.
cg_status cg_output_open(cg_output *output, const char *path, cg_error *err);

// Each closes the output. Discarding a zeroed, failed or committed one does nothing, so it suits a common exit path.
cg_status cg_output_commit(cg_output *output, cg_error *err);
void cg_output_discard(cg_output *output);

// An unnamed read-write file for rows that must wait their turn. The caller closes it.
cg_status cg_spool_open(FILE **spool, cg_error *err);

// Whether path ends in the extension (".csv"), in any letter case.
bool cg_path_has_extension(const char *path, const char *extension);

// Whether both paths name one ordinary file.
bool cg_is_same_file(const char *path, const char *other_path);
