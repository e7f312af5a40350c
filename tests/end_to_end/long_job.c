#include "tests/end_to_end/long_job.h"

#include <unistd.h>

static void send_job(test_client *client, const char *id, const char *progress)
{
    const char *inp = test_quote(test_read(test_source("docs/examples/town.inp"), NULL));
    test_send(client,
              test_format("{\"jsonrpc\":\"2.0\",\"id\":\"%s\",\"method\":\"network.solve\",\"params\":{\"inp\":%s,"
                          "\"duration\":900000000,\"report\":{\"times\":[0]},\"progress\":%s}}\n",
                          id, inp, progress));
}

void long_job_send(test_client *client, const char *id)
{
    send_job(client, id, "false");
}

void long_job_start(test_client *client, const char *id)
{
    send_job(client, id, "true");
    const cJSON *message = test_receive(client);
    cr_assert_not_null(test_find(message, "params.done"), "%s", test_print(message));
}

const cJSON *long_job_reply(test_client *client)
{
    const cJSON *message = NULL;
    while ((message = test_receive(client)) && test_find(message, "method"))
        continue;
    cr_assert_not_null(message);
    return message;
}

const cJSON *await_status(test_client *client, const char *path, double least, double most)
{
    for (int tries = 0;; tries++) {
        const cJSON *status = test_call(client, "status", "{}");
        double value = test_number(status, path);
        if (value >= least && value <= most)
            return status;
        cr_assert_lt(tries, 1500, "%s stays at %g", path, value);
        usleep(20000);
    }
}
