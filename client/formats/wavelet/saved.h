// Coefficients in a .npz file, with the settings that made them: the arrays `coefficients`, `filter` ([5, 3] or
// [9, 7]), and one number each for `levels`, `bits`, `tile_width`, `tile_height` and `colour_transform`. Real samples
// have 32 bits.
#pragma once
#include "client/cli/client.h"
#include "client/formats/input/input.h"

// Writes such a file's coefficients as params, with those settings that the command's options leave open.
cg_status cg_saved_wavelet_send(const cg_input *input, const cg_arguments *arguments, cg_writer *params, cg_error *err);
