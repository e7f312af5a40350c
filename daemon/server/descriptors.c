// The descriptors that arrive on a Unix socket. Each waits for the next `memory.attach` or `memory.import`.
#include "methods/table.h"
#include "server/state.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

// A socket is never memory, and may be or hold the client's end of a connection, which would then outlive the client.
static bool may_keep(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && !S_ISSOCK(status.st_mode);
}

// libuv gives up a descriptor only as a stream, and closes it with that.
bool cg_descriptors_receive(cg_connection *connection)
{
    while (!connection->listener->tcp && uv_pipe_pending_count(&connection->socket.pipe) > 0) {
        cg_stream *carrier = connection->descriptor_count < CG_WAITING_DESCRIPTORS ? malloc(sizeof *carrier) : NULL;
        if (!carrier)
            return false;
        int descriptor = -1;
        uv_pipe_init(&connection->server->loop, &carrier->pipe, 0);
        if (uv_accept(&connection->socket.stream, &carrier->stream) == 0 &&
            uv_fileno(&carrier->handle, &descriptor) == 0)
            descriptor = may_keep(descriptor) ? fcntl(descriptor, F_DUPFD_CLOEXEC, 0) : -1;
        uv_close(&carrier->handle, free_handle);
        if (descriptor >= 0)
            connection->descriptors[connection->descriptor_count++] = descriptor;
    }
    return true;
}

void cg_descriptors_hand_over(cg_connection *connection, cg_request *request)
{
    const cg_method *method = request->method;
    const bool takes_one = method && (method->run == cg_method_memory_attach || method->run == cg_method_memory_import);
    if (!takes_one || connection->descriptor_count == 0)
        return;
    request->descriptor = connection->descriptors[0];
    request->has_descriptor = true;
    connection->descriptor_count--;
    memmove(connection->descriptors, connection->descriptors + 1, (size_t)connection->descriptor_count * sizeof(int));
}

void cg_descriptors_close(cg_connection *connection)
{
    while (connection->descriptor_count > 0)
        close(connection->descriptors[--connection->descriptor_count]);
}
