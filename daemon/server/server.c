#include "base/allowance.h"
#include "base/wait.h"
#include "server/sockets.h"
#include "server/state.h"

#include <stdlib.h>
#include <unistd.h>

enum { TICK_MS = 50, SHUTDOWN_MS = 2000, WATCH_US = 200, WATCH_MIN_CORES = 4 };

static void close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    if (handle->loop && !uv_is_closing(handle))
        uv_close(handle, NULL);
}

static void stop_listening(cg_server *server)
{
    if (server->owns_path)
        cg_socket_remove(server->options.socket_path, &server->path_identity);
    server->owns_path = false;
    close_handle(&server->local.socket.handle, NULL);
    close_handle(&server->remote.socket.handle, NULL);
    close_handle(&server->metrics.socket.handle, NULL);
}

static void begin_shutdown(cg_server *server)
{
    server->stopping = true;
    server->stopping_ms = server->quiet_ms = uv_now(&server->loop);
    cg_supervisor_stopping();
    stop_listening(server);
    for (size_t i = 0; i < sizeof server->signals / sizeof *server->signals; i++)
        uv_signal_stop(&server->signals[i]); // so that a second signal ends the process at once
    for (cg_connection *each = LIST_FIRST(&server->connections); each; each = LIST_NEXT(each, link))
        cg_queue_cancel_waiting(each, CG_SHUTDOWN_REASON);
    for (cg_connection *each = LIST_FIRST(&server->connections), *next = NULL; each; each = next) {
        next = LIST_NEXT(each, link);
        cg_connection_update(each);
    }
    cg_server_update(server);
}

static void on_signal(uv_signal_t *signal, int number)
{
    (void)number;
    begin_shutdown(signal->loop->data);
}

static void on_idle(uv_timer_t *timer)
{
    begin_shutdown(timer->loop->data);
}

static void accept_if_starved(cg_listener *listener)
{
    if (listener->starved && !listener->server->stopping) {
        listener->starved = false;
        listener->accept(listener);
    }
}

static void on_tick(uv_timer_t *timer)
{
    cg_server *server = timer->loop->data;
    uint64_t now_ms = uv_now(timer->loop);
    bool out_of_grace = server->stopping && (double)(now_ms - server->stopping_ms) >= server->options.grace_s * 1e3;
    if (server->service->running_count > 0 && !out_of_grace)
        server->quiet_ms = now_ms;
    bool overdue = server->stopping && now_ms - server->quiet_ms > SHUTDOWN_MS;
    for (cg_connection *each = LIST_FIRST(&server->connections); each; each = LIST_NEXT(each, link)) {
        if (out_of_grace)
            cg_queue_cancel(each, NULL, CG_SHUTDOWN_REASON);
        if (overdue)
            cg_connection_drop(each);
        else
            cg_connection_tick(each);
    }
    cg_stalls_tick(server);
    accept_if_starved(&server->local);
    accept_if_starved(&server->remote);
    accept_if_starved(&server->metrics);
    cg_server_update(server);
}

void cg_server_update(cg_server *server)
{
    if (!LIST_EMPTY(&server->connections) || (!server->stopping && (server->local.starved || server->remote.starved))) {
        uv_timer_stop(&server->idle);
        if (!uv_is_active((uv_handle_t *)&server->tick))
            uv_timer_start(&server->tick, on_tick, TICK_MS, TICK_MS);
        return;
    }
    uv_timer_stop(&server->tick);
    if (server->stopping)
        uv_stop(&server->loop);
    else if (server->options.idle_exit_s > 0)
        uv_timer_start(&server->idle, on_idle, (uint64_t)(server->options.idle_exit_s * 1e3), 0);
}

static void on_connection(uv_stream_t *stream, int status)
{
    cg_listener *listener = stream->data;
    if (status == 0)
        listener->accept(listener);
    cg_server_update(listener->server);
}

static cg_status check(int code, const char *action, cg_error *err)
{
    return code == 0 ? CG_OK : cg_fail(err, CG_ERR_SYSTEM, "cannot %s: %s", action, uv_strerror(code));
}

static cg_status adopt(cg_server *server, cg_listener *listener, int descriptor, cg_error *err)
{
    cg_stream *socket = &listener->socket;
    listener->server = server;
    listener->tcp = listener != &server->local;
    listener->accept = listener == &server->metrics ? cg_scrape_accept : cg_connection_accept;
    if (listener->tcp)
        uv_tcp_init(&server->loop, &socket->tcp);
    else
        uv_pipe_init(&server->loop, &socket->pipe, 0);
    socket->handle.data = listener;
    int code = listener->tcp ? uv_tcp_open(&socket->tcp, descriptor) : uv_pipe_open(&socket->pipe, descriptor);
    if (code != 0)
        close(descriptor);
    return check(code ? code : uv_listen(&socket->stream, SOMAXCONN, on_connection), "listen", err);
}

static cg_status open_listeners(cg_server *server, cg_error *err)
{
    const cg_server_options *options = &server->options;
    int descriptor = options->activation.remote;
    if (options->address)
        CG_TRY(cg_socket_listen_tcp(options->address, &descriptor, err));
    if (descriptor >= 0)
        CG_TRY(adopt(server, &server->remote, descriptor, err));
    if (options->metrics_address) {
        CG_TRY(cg_socket_listen_tcp(options->metrics_address, &descriptor, err));
        CG_TRY(adopt(server, &server->metrics, descriptor, err));
    }
    descriptor = options->activation.local;
    if (options->socket_path) {
        CG_TRY(cg_socket_listen_unix(options->socket_path, &descriptor, &server->path_identity, err));
        server->owns_path = true;
    }
    if (descriptor >= 0)
        CG_TRY(adopt(server, &server->local, descriptor, err));
    return options->group ? cg_socket_share(options->socket_path, options->group, err) : CG_OK;
}

static void on_watchdog(uv_timer_t *timer)
{
    const cg_server *server = timer->loop->data;
    cg_supervisor_feed(server->service);
}

// By now the only sockets and timers that are not the server's own are those of scrapes.
static void close_any(uv_handle_t *handle, void *unused)
{
    if (handle->data && (handle->type == UV_TCP || handle->type == UV_TIMER) && !uv_is_closing(handle))
        cg_scrape_end(handle);
    close_handle(handle, unused);
}

static cg_status start(cg_server *server, cg_error *err)
{
    static const int numbers[] = {SIGTERM, SIGINT};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        CG_TRY(check(uv_signal_init(&server->loop, &server->signals[i]), "watch for signals", err));
        CG_TRY(check(uv_signal_start(&server->signals[i], on_signal, numbers[i]), "watch for signals", err));
    }
    CG_TRY(check(uv_async_init(&server->loop, &server->mail_bell, cg_queue_read_mail), "start the event loop", err));
    server->mail_bell.data = server;
    uv_timer_init(&server->loop, &server->tick);
    uv_timer_init(&server->loop, &server->idle);
    uv_idle_init(&server->loop, &server->lookout);
    server->lookout.data = server;
    server->watch_us = cg_allowed_cores("") >= WATCH_MIN_CORES ? WATCH_US : 0;
    uv_timer_init(&server->loop, &server->watchdog);
    return open_listeners(server, err);
}

cg_status cg_server_create(const cg_server_options *options, cg_server **out, cg_error *err)
{
    *out = NULL;
    cg_server *server = calloc(1, sizeof *server);
    if (!server)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to start");
    cg_status status = check(uv_loop_init(&server->loop), "start the event loop", err);
    if (status != CG_OK) {
        free(server);
        return status;
    }
    server->loop.data = server;
    server->options = *options;
    server->mail_lock = (pthread_mutex_t)CG_BRIEF_LOCK;
    TAILQ_INIT(&server->mail);
    cg_users_init(&server->users);

    status = start(server, err);
    if (status == CG_OK)
        *out = server;
    else
        cg_server_destroy(server);
    return status;
}

void cg_server_destroy(cg_server *server)
{
    if (!server)
        return;
    stop_listening(server);
    uv_walk(&server->loop, close_any, NULL);
    while (uv_run(&server->loop, UV_RUN_DEFAULT) != 0)
        continue;
    uv_loop_close(&server->loop);
    cg_users_free(&server->users);
    free(server);
}

cg_status cg_server_run(cg_server *server, cg_service *service, cg_error *err)
{
    server->service = service;
    const cg_limits *limits = cg_server_limits(server);
    CG_TRY(cg_workers_create(limits->running_jobs, limits->user_jobs, &server->workers, err));
    uv_update_time(&server->loop);
    uint64_t interval_ms = cg_supervisor_interval_ms();
    if (interval_ms > 0)
        uv_timer_start(&server->watchdog, on_watchdog, 0, interval_ms);
    cg_server_update(server);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    cg_workers_destroy(server->workers);
    server->workers = NULL;
    return CG_OK;
}
