// Jobs that stay in the daemon for as long as a test needs them to.
#pragma once
#include "tests/support/support.h"

#define SMALL_SOLVE "{\"matrix\":{\"dense\":[[2,0],[0,4]]},\"b\":[2,2]}"

// Sends a simulation of many years, of which only the start is reported.
void long_job_send(test_client *client, const char *id);
void long_job_start(test_client *client, const char *id); // returns once it is running

const cJSON *long_job_reply(test_client *client); // the next message that is not a notification

// Asks for the daemon's status until the number at `path` lies in the range, and returns that status.
const cJSON *await_status(test_client *client, const char *path, double least, double most);
