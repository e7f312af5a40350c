// Answers Prometheus over HTTP. Whatever the path, the answer is the metrics, and then the connection closes.
#include "methods/service/metrics.h"
#include "server/state.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SCRAPES = 16, SCRAPE_MS = 5000, HEAD_BYTES = 8192 };

typedef struct scrape {
    uv_tcp_t socket;
    uv_timer_t deadline;
    uv_write_t write;
    cg_listener *listener;
    int open_handles;
    char *answer;
    size_t head_size;
    char head[HEAD_BYTES + 1];
} scrape;

static void on_close(uv_handle_t *handle)
{
    scrape *s = handle->data;
    if (--s->open_handles > 0)
        return;
    s->listener->connections--;
    free(s->answer);
    free(s);
}

void cg_scrape_end(uv_handle_t *handle)
{
    scrape *s = handle->data;
    if (uv_is_closing((uv_handle_t *)&s->socket))
        return;
    uv_close((uv_handle_t *)&s->socket, on_close);
    uv_close((uv_handle_t *)&s->deadline, on_close);
}

static void on_deadline(uv_timer_t *timer)
{
    cg_scrape_end((uv_handle_t *)timer);
}

static void on_write(uv_write_t *write, int status)
{
    (void)status;
    cg_scrape_end((uv_handle_t *)write->handle);
}

static bool send_metrics(scrape *s)
{
    size_t size = 0;
    FILE *stream = open_memstream(&s->answer, &size);
    if (!stream)
        return false;
    (void)fputs("HTTP/1.0 200 OK\r\nContent-Type: text/plain; version=0.0.4\r\nConnection: close\r\n\r\n", stream);
    cg_metrics_print(stream, s->listener->server->service);
    if (fclose(stream) != 0)
        return false;
    const uv_buf_t text = {.base = s->answer, .len = size};
    uv_read_stop((uv_stream_t *)&s->socket);
    return uv_write(&s->write, (uv_stream_t *)&s->socket, &text, 1, on_write) == 0;
}

static void on_alloc(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer)
{
    (void)suggested;
    scrape *s = handle->data;
    *buffer = (uv_buf_t){.base = s->head + s->head_size, .len = HEAD_BYTES - s->head_size};
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer)
{
    (void)buffer;
    scrape *s = stream->data;
    s->head_size += count > 0 ? (size_t)count : 0;
    bool is_whole = strstr(s->head, "\r\n\r\n") || strstr(s->head, "\n\n");
    if (count < 0 || (is_whole && !send_metrics(s)))
        cg_scrape_end((uv_handle_t *)stream);
}

void cg_scrape_accept(cg_listener *listener)
{
    scrape *s = calloc(1, sizeof *s);
    listener->starved = !s;
    if (!s)
        return;
    s->listener = listener;
    s->open_handles = 2;
    uv_tcp_init(&listener->server->loop, &s->socket);
    uv_timer_init(&listener->server->loop, &s->deadline);
    s->socket.data = s->deadline.data = s;
    uv_timer_start(&s->deadline, on_deadline, SCRAPE_MS, 0);
    listener->connections++;
    if (uv_accept(&listener->socket.stream, (uv_stream_t *)&s->socket) != 0 || listener->connections > MAX_SCRAPES ||
        uv_read_start((uv_stream_t *)&s->socket, on_alloc, on_read) != 0)
        cg_scrape_end((uv_handle_t *)&s->socket);
}
