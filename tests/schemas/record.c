// Linked into a daemon with --wrap, this records what any client sends it: for each message that answers a request, the
// request's line and then that message's, in a file of TRAFFIC_FOLDER. Payloads and very long lines are left out.
#include "rpc/request.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

enum { LONGEST_LINE_BYTES = 1 << 18 };

typedef struct recording_peer {
    cg_peer peer;
    const cg_peer *real;
} recording_peer;

static void record_and_send(cg_request *request, cg_writer *message)
{
    if (request->message.text_size <= LONGEST_LINE_BYTES && message->text.size <= LONGEST_LINE_BYTES) {
        char path[sizeof TRAFFIC_FOLDER + 32];
        (void)snprintf(path, sizeof path, TRAFFIC_FOLDER "/%d", (int)getpid());
        const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
        const struct iovec lines[] = {
            {request->message.text, request->message.text_size}, {"\n", 1}, {message->text.data, message->text.size}};
        if (file < 0 || writev(file, lines, 3) < 0) // in one call, so that threads do not interleave
            perror(path);
        if (file >= 0)
            close(file);
    }
    ((const recording_peer *)request->peer)->real->send(request, message);
}

static void start_recording(cg_request *request, recording_peer *recording)
{
    *recording = (recording_peer){*request->peer, request->peer};
    recording->peer.send = record_and_send;
    request->peer = &recording->peer;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chooses these names
void __real_cg_request_serve(cg_request *request, cg_service *service);
bool __real_cg_request_authenticate(cg_request *request, const char *token);

void __wrap_cg_request_serve(cg_request *request, cg_service *service)
{
    recording_peer recording;
    start_recording(request, &recording);
    __real_cg_request_serve(request, service);
    request->peer = recording.real;
}

bool __wrap_cg_request_authenticate(cg_request *request, const char *token)
{
    recording_peer recording;
    start_recording(request, &recording);
    const bool is_known = __real_cg_request_authenticate(request, token);
    request->peer = recording.real;
    return is_known;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
