// Keeps an output off the command's other files. Every operand and every option's text counts as a file's name, so no
// option has to be declared an input.
#pragma once
#include "proto/options.h"

// Fails with CG_ERR_INPUT if anything else on the command line, standard input or the token's file is the file at
// `path`, by whatever link or spelling. An option's own text, passed as `path`, is not held against itself.
cg_status cg_refuse_overwrite(const cg_arguments *arguments, const char *path, cg_error *err);
