// A client for tests. It shares no code with proto/, so that a mistake in the framing cannot cancel itself out.
#pragma once
#include <cjson/cJSON.h>
#include <stddef.h>

#include "tests/support/daemon.h"

typedef struct test_client {
    int descriptor;      // -1 once closed
    int last_id;         // of test_call and its kin
    const void *payload; // of the message last received
    size_t payload_bytes;
    char unread[1 << 16];
    size_t unread_start, unread_end;
} test_client;

test_client *test_connect(const test_daemon *daemon);
test_client *test_connect_tcp(int port); // on 127.0.0.1
void test_disconnect(test_client *client);

// For a test that plays the daemon to cgctl: listens as one, and takes the next connection.
test_daemon *test_fake_daemon(void);
test_client *test_accept(const test_daemon *fake);

int test_try_connect(const char *socket_path); // a descriptor, or -1
int test_free_port(void);

void test_send(test_client *client, const char *text); // as it is: the caller adds the newline
void test_send_bytes(test_client *client, const void *bytes, size_t size_bytes);

// The next message, reply or notification, with its payload left in the client. NULL when the daemon has closed.
const cJSON *test_receive(test_client *client);

// Call `method` with params formatted as JSON text, and pass over notifications until the reply comes. test_call
// returns its `result` and test_call_error its `error`; each fails the test when it gets the other.
const cJSON *test_call(test_client *client, const char *method, const char *params_format, ...)
    __attribute__((format(printf, 3, 4)));
const cJSON *test_call_error(test_client *client, const char *method, const char *params_format, ...)
    __attribute__((format(printf, 3, 4)));

// The same with a binary payload, or none when it is NULL. Returns the whole reply.
const cJSON *test_exchange(test_client *client, const char *method, const char *params, const void *payload,
                           size_t payload_bytes);
