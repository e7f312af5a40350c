// The wire: framing, envelopes, errors and limits.
#include "proto/rpc.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#define INFO(id) "{\"jsonrpc\":\"2.0\",\"id\":" id ",\"method\":\"info\"}\n"

static const cJSON *expect_error(test_client *client, int code, const char *part)
{
    const cJSON *reply = test_receive(client);
    cr_assert_not_null(reply, "closed before the error about %s", part);
    cr_expect_eq(test_number(reply, "error.code"), code, "%s", test_print(reply));
    test_expect_contains(test_string(reply, "error.message"), part);
    return reply;
}

Test(protocol, info_states_the_limits_and_why_there_is_no_gpu)
{
    test_daemon *daemon = test_daemon_start("--no-gpu", "--threads=3", "--limit", "reply_bytes=2M");
    const cJSON *info = test_call(test_connect(daemon), "info", "{}");
    cr_expect_eq(test_number(info, "protocol"), 1);
    cr_expect_eq(test_number(info, "threads"), 3);
    cr_expect_eq(test_number(info, "limits.reply_bytes"), 2 << 20);
    cr_expect_eq(test_number(info, "counters.jobs"), 0);
    test_expect_contains(test_string(info, "device.reason"), "--no-gpu");
    test_daemon_stop(daemon);
}

Test(protocol, a_message_may_arrive_a_byte_at_a_time)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    for (const char *c = "{\"bytes\":2,\"jsonrpc\":\"2.0\",\"id\":\"\xC3\xA9\",\"method\":\"info\"}\r\n\n{"; *c; c++) {
        test_send_bytes(client, c, 1);
        usleep(300);
    }
    const char *id = test_string(test_receive(client), "id");
    cr_expect_str_eq(id, "\xC3\xA9");
    test_call(client, "info", "{}");
    test_daemon_stop(daemon);
}

Test(protocol, pipelined_requests_are_each_answered_once_after_a_half_close)
{
    enum { COUNT = 1500 }; // their replies pass the socket's buffer and the limit on unread output
    test_daemon *daemon = test_daemon_start("--no-gpu", "--limit", "unread_bytes=4K");
    test_client *client = test_connect(daemon);
    char *requests = test_format("%*s", COUNT * 50, "");
    char *end = requests;
    for (int id = 0; id < COUNT; id++)
        end += sprintf(end, INFO("%d"), id);
    end[-1] = '\0'; // the last line needs no newline
    test_send(client, requests);
    shutdown(client->descriptor, SHUT_WR);
    usleep(100000);

    int answers[COUNT] = {0};
    for (const cJSON *reply; (reply = test_receive(client));)
        answers[(int)test_number(reply, "id")] += test_find(reply, "result") != NULL;
    for (int id = 0; id < COUNT; id++)
        if (answers[id] != 1)
            cr_assert_fail("request %d got %d results", id, answers[id]);
    test_daemon_stop(daemon);
}

Test(protocol, a_notification_gets_no_reply_and_a_long_id_comes_back_whole)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    test_send(client, "{\"jsonrpc\":\"2.0\",\"method\":\"info\"}\n{\"jsonrpc\":\"2.0\",\"method\":\"nothing\"}\n" INFO(
                          "9007199254740993"));
    shutdown(client->descriptor, SHUT_WR);
    char text[8192] = "";
    cr_assert_gt(recv(client->descriptor, text, sizeof text - 1, MSG_WAITALL), 0);
    test_expect_contains(text, "\"id\":9007199254740993,");
    cr_expect_eq(strchr(text, '\n'), text + strlen(text) - 1);
    test_daemon_stop(daemon);
}

Test(protocol, bad_requests_get_an_error_and_leave_the_connection_usable)
{
#define HEAD "{\"jsonrpc\":\"2.0\",\"id\":1,"
    const struct {
        const char *line;
        int code;
        const char *part;
    } cases[] = {
        {"hello", CG_RPC_PARSE, "invalid JSON"},
        {"\xFF\xFE{", CG_RPC_PARSE, "invalid JSON"},
        {HEAD "\"method\":\"info\"", CG_RPC_PARSE, "ends early"},
        {HEAD "\"method\":\"info\"} x", CG_RPC_PARSE, "invalid JSON"},
        {HEAD "\"method\":\"info\\u0000x\"}", CG_RPC_PARSE, "NUL"},
        {"[]", CG_RPC_REQUEST, "object"},
        {"{\"id\":1,\"method\":\"info\"}", CG_RPC_REQUEST, "jsonrpc"},
        {"{\"jsonrpc\":\"2.0\",\"id\":{},\"method\":\"info\"}", CG_RPC_REQUEST, "id must"},
        {HEAD "\"Method\":\"info\"}", CG_RPC_REQUEST, "method"},
        {HEAD "\"id\":2,\"method\":\"info\"}", CG_RPC_REQUEST, "twice"},
        {HEAD "\"method\":\"inf\"}", CG_RPC_METHOD, "'inf'"},
        {HEAD "\"method\":\"info\",\"params\":[1]}", CG_RPC_INPUT, "params must"},
        {HEAD "\"method\":\"info\",\"params\":{\"wiat\":true}}", CG_RPC_INPUT, "wiat"},
        {HEAD "\"method\":\"info\",\"params\":{\"wait\":true,\"wait\":true}}", CG_RPC_INPUT, "twice"},
        {HEAD "\"method\":\"cancel\"}", CG_RPC_INPUT, "id is missing"},
        {HEAD "\"method\":\"release\",\"params\":{\"handle\":\"\"}}", CG_RPC_INPUT, "unknown"},
        {"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", CG_RPC_LIMIT, "nesting"},
        {"[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]", CG_RPC_LIMIT,
         "elements"},
    };
    test_daemon *daemon = test_daemon_start("--no-gpu", "--limit", "elements=40");
    test_client *client = test_connect(daemon);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_send(client, test_format("%s\n", cases[i].line));
        expect_error(client, cases[i].code, cases[i].part);
    }
    test_call(client, "info", "{}");
    test_daemon_stop(daemon);
}

Test(protocol, broken_framing_gets_an_error_with_its_id_and_then_closes)
{
    const struct {
        const char *text;
        int code;
        const char *part;
    } cases[] = {
        {"{\"id\":5,\"bytes\":-1}\n" INFO("6"), CG_RPC_REQUEST, "bytes"},
        {"{\"id\":5,\"bytes\":1e15}\n", CG_RPC_LIMIT, "payload_bytes"},
        {test_format("{\"id\":5,\"s\":\"%2000000s", ""), CG_RPC_LIMIT, "message_bytes"},
        {test_format("{\"id\":5,\"bytes\":3000000}\n%2000000s", ""), CG_RPC_LIMIT, "memory_bytes"},
        {"{\"id\":5,\"bytes\":10}\nabc", CG_RPC_LIMIT, "stall_seconds"},
    };
    test_daemon *daemon =
        test_daemon_start("--no-gpu", "--limit=message_bytes=1K", "--limit=memory_bytes=1M", "--limit=stall_seconds=1");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_client *client = test_connect(daemon);
        test_send(client, cases[i].text);
        cr_expect_eq(test_number(expect_error(client, cases[i].code, cases[i].part), "id"), 5);
        cr_expect_null(test_receive(client));
    }
    test_client *client = test_connect(daemon);
    test_send(client, "{\"id\":5,\"bytes\":10}\nabc");
    shutdown(client->descriptor, SHUT_WR);
    expect_error(client, CG_RPC_REQUEST, "3 bytes into a payload of 10");
    cr_expect_lt(test_number(test_call(test_connect(daemon), "info", "{}"), "counters.memory_bytes"), 1000);
    test_daemon_stop(daemon);
}

Test(protocol, a_connection_past_the_limit_is_told_so)
{
    test_daemon *daemon = test_daemon_start("--no-gpu", "--limit", "connections=3");
    test_client *first = test_connect(daemon);
    test_call(first, "info", "{}");
    test_call(test_connect(daemon), "info", "{}");
    test_call(test_connect(daemon), "info", "{}");
    test_client *extra = test_connect(daemon);
    expect_error(extra, CG_RPC_LIMIT, "connections");
    cr_expect_null(test_receive(extra));
    test_call(first, "info", "{}");
    test_daemon_stop(daemon);
}

Test(protocol, tcp_serves_only_after_the_token)
{
#define AUTH(token) "{\"jsonrpc\":\"2.0\",\"id\":0,\"method\":\"auth\",\"params\":{\"token\":\"" token "\"}}\n"
    const int port = test_free_port();
    test_daemon *daemon = test_daemon_start("--no-gpu", "--listen", test_format("127.0.0.1:%d", port), "--token-file",
                                            test_write("token", "sesame\n"));
    const char *const refused[] = {INFO("1"),
                                   AUTH("sesam") INFO("1"),
                                   AUTH("sesamesesame"),
                                   AUTH(""),
                                   "GET / HTTP/1.1\r\n\r\n",
                                   "{\"bytes\":1000}\n",
                                   test_format("[%5000s", "")};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        test_client *client = test_connect_tcp(port);
        test_send(client, refused[i]);
        expect_error(client, CG_RPC_UNAUTHORISED, "token");
        cr_expect_null(test_receive(client));
    }
    test_client *client = test_connect_tcp(port);
    test_send(client, test_format(AUTH("sesame") "{%5000s%s", "", &INFO("1")[1]));
    test_item(test_receive(client), "result");
    test_item(test_receive(client), "result.version");
    cr_expect_null(strstr(test_daemon_stop(daemon), "sesame"));
}
