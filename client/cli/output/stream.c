#include "client/cli/output/stream.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct sink {
    int descriptor;
    int failure; // errno of the first failed write; nothing is written after it
} sink;

static ssize_t write_bytes(void *cookie, const char *bytes, size_t size_bytes)
{
    sink *s = cookie;
    size_t done = 0;
    while (!s->failure && done < size_bytes) {
        const ssize_t count = write(s->descriptor, bytes + done, size_bytes - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            s->failure = errno;
    }
    if (s->failure)
        errno = s->failure;
    return (ssize_t)done;
}

static int close_sink(void *cookie)
{
    const int descriptor = ((sink *)cookie)->descriptor;
    free(cookie);
    return close(descriptor);
}

FILE *cg_stream_open(int descriptor)
{
    if (descriptor < 0)
        return NULL;
    sink *s = calloc(1, sizeof *s);
    FILE *stream = s ? fopencookie(s, "w", (cookie_io_functions_t){.write = write_bytes, .close = close_sink}) : NULL;
    if (!stream) {
        free(s);
        close(descriptor);
        return NULL;
    }
    s->descriptor = descriptor;
    if (isatty(descriptor))
        setvbuf(stream, NULL, _IOLBF, 0);
    return stream;
}

bool cg_stream_flush(FILE *stream)
{
    // stdio has dropped what it could not write, so it takes another byte to make the sink repeat its failure.
    if (ferror(stream))
        putc('\n', stream);
    return fflush(stream) == 0 && !ferror(stream);
}
