#include "tests/support/wire.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "tests/support/cleanup.h"
#include "tests/support/json.h"

static int connect_to(const struct sockaddr *address, socklen_t length)
{
    const int descriptor = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(descriptor, address, length) == 0)
        return descriptor;
    close(descriptor);
    return -1;
}

static struct sockaddr_un unix_address(const char *socket_path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", socket_path);
    return address;
}

int test_try_connect(const char *socket_path)
{
    struct sockaddr_un address = unix_address(socket_path);
    return connect_to((struct sockaddr *)&address, sizeof address);
}

static struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons((uint16_t)port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

int test_free_port(void)
{
    struct sockaddr_in address = loopback(0);
    socklen_t length = sizeof address;
    const int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert(bind(descriptor, (struct sockaddr *)&address, length) == 0);
    cr_assert(getsockname(descriptor, (struct sockaddr *)&address, &length) == 0);
    close(descriptor);
    return ntohs(address.sin_port);
}

void test_disconnect(test_client *client)
{
    if (client->descriptor >= 0)
        close(client->descriptor);
    client->descriptor = -1;
}

static void release_client(void *client)
{
    test_disconnect(client);
    free(client);
}

static test_client *adopt(int descriptor)
{
    cr_assert(descriptor >= 0, "cannot connect to cgd");
    test_client *client = test_defer(release_client, calloc(1, sizeof *client));
    client->descriptor = descriptor;
    return client;
}

test_client *test_connect(const test_daemon *daemon)
{
    return adopt(test_try_connect(daemon->socket_path));
}

test_client *test_connect_tcp(int port)
{
    const struct sockaddr_in address = loopback(port);
    return adopt(connect_to((const struct sockaddr *)&address, sizeof address));
}

test_daemon *test_fake_daemon(void)
{
    test_daemon *fake = test_defer(free, calloc(1, sizeof *fake));
    fake->socket_path = test_path("fake.sock");
    fake->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = unix_address(fake->socket_path);
    cr_assert(bind(fake->listener, (struct sockaddr *)&address, sizeof address) == 0 && listen(fake->listener, 1) == 0);
    return fake;
}

test_client *test_accept(const test_daemon *fake)
{
    struct pollfd waiting = {.fd = fake->listener, .events = POLLIN};
    cr_assert_eq(poll(&waiting, 1, TEST_PATIENCE_MS), 1, "nobody connected");
    return adopt(accept4(fake->listener, NULL, NULL, SOCK_CLOEXEC));
}

void test_send_bytes(test_client *client, const void *bytes, size_t size_bytes)
{
    for (size_t done = 0; done < size_bytes;) {
        const ssize_t sent = send(client->descriptor, (const char *)bytes + done, size_bytes - done, MSG_NOSIGNAL);
        if (sent < 0)
            cr_assert_fail("cannot send to cgd: %s", strerror(errno));
        done += (size_t)sent;
    }
}

void test_send(test_client *client, const char *text)
{
    test_send_bytes(client, text, strlen(text));
}

static int next_byte(test_client *client)
{
    if (client->unread_start == client->unread_end) {
        struct pollfd readable = {.fd = client->descriptor, .events = POLLIN};
        if (poll(&readable, 1, TEST_PATIENCE_MS) != 1)
            cr_assert_fail("cgd sent nothing");
        const ssize_t received = read(client->descriptor, client->unread, sizeof client->unread);
        if (received <= 0)
            return EOF;
        client->unread_start = 0;
        client->unread_end = (size_t)received;
    }
    return (unsigned char)client->unread[client->unread_start++];
}

static const char *receive_line(test_client *client)
{
    char *line = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&line, &length);
    int byte;
    while ((byte = next_byte(client)) != EOF && byte != '\n')
        fputc_unlocked(byte, stream);
    fclose(stream);
    test_defer(free, line);
    if (byte == EOF && length > 0)
        cr_assert_fail("cgd closed inside a message: %.900s", line);
    return byte == EOF ? NULL : line;
}

const cJSON *test_receive(test_client *client)
{
    const char *line = receive_line(client);
    if (!line)
        return NULL;
    const cJSON *message = test_parse(line);
    client->payload_bytes = test_find(message, "bytes") ? (size_t)test_number(message, "bytes") : 0;
    unsigned char *payload = test_defer(free, malloc(client->payload_bytes + 1));
    for (size_t i = 0; i < client->payload_bytes; i++) {
        const int byte = next_byte(client);
        if (byte == EOF)
            cr_assert_fail("cgd closed inside a payload");
        payload[i] = (unsigned char)byte;
    }
    client->payload = payload;
    return message;
}

const cJSON *test_exchange(test_client *client, const char *method, const char *params, const void *payload,
                           size_t payload_bytes)
{
    test_send(client,
              test_format("{\"jsonrpc\":\"2.0\",\"id\":%d,\"method\":\"%s\",\"params\":%s%s}\n", ++client->last_id,
                          method, params, payload ? test_format(",\"bytes\":%zu", payload_bytes) : ""));
    test_send_bytes(client, payload, payload_bytes);
    for (;;) {
        const cJSON *message = test_receive(client);
        if (!message)
            cr_assert_fail("cgd closed instead of answering %s", method);
        if (!test_find(message, "method"))
            return message;
    }
}

const cJSON *test_call(test_client *client, const char *method, const char *params_format, ...)
{
    va_list arguments;
    va_start(arguments, params_format);
    const char *params = test_format_list(params_format, arguments);
    va_end(arguments);
    return test_item(test_exchange(client, method, params, NULL, 0), "result");
}

const cJSON *test_call_error(test_client *client, const char *method, const char *params_format, ...)
{
    va_list arguments;
    va_start(arguments, params_format);
    const char *params = test_format_list(params_format, arguments);
    va_end(arguments);
    return test_item(test_exchange(client, method, params, NULL, 0), "error");
}
