// Makes a cg_reply of a message from the daemon.
#pragma once
#include "client/cli/client.h"

// Parses reply->message. `json` is left NULL for an error, which is in `root`.
cg_status cg_reply_parse(cg_reply *reply, cg_error *err);
