// The daemon's log: standard error, which systemd takes into the journal. Any thread may write.
#pragma once

// Writes "cgd: ", the text and a newline. If the log's reader has stopped the line is dropped, so that jobs go on.
void cg_log(const char *format, ...) __attribute__((format(printf, 1, 2)));
