// Awkward small networks, in EPANET and here. Fails if EPANET solves one without a warning and we do not converge.
#include "tests/bench/epanet.h"
#include "tests/bench/harness.h"
#include "tests/support/small_networks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool epanet_is_silent(const epanet *toolkit, const char *path, const char *inp)
{
    FILE *file = fopen(path, "w");
    if (!file || fputs(inp, file) < 0 || fclose(file) != 0)
        bench_die("cannot write %s", path);
    epanet_project *project = epanet_open(toolkit, path);
    epanet_check(toolkit->openH(project), "opening the hydraulics");
    int code = toolkit->initH(project, 0);
    for (long time_s = 0, step_s = 1; code == 0 && step_s > 0;) {
        code = toolkit->runH(project, &time_s);
        toolkit->nextH(project, &step_s);
    }
    toolkit->closeH(project);
    epanet_close(toolkit, project);
    remove(path);
    return code == 0;
}

static bool converges(bench_daemon *daemon, const char *inp)
{
    cg_writer *params = cg_client_begin_request(&daemon->client, "network.solve");
    cg_write_string(params, "inp", inp);
    cg_write_string(params, "backend", "cpu");
    cg_reply reply = bench_call(daemon, NULL);
    const bool is_solved = strcmp(cJSON_GetStringValue(cJSON_GetObjectItem(reply.json, "status")), "solved") == 0;
    cg_reply_release(&reply);
    return is_solved;
}

int main(void)
{
    epanet toolkit;
    if (!epanet_load(&toolkit))
        return 0;
    bench_daemon daemon;
    bench_daemon_start(&daemon, NULL);
    char path[64];
    snprintf(path, sizeof path, "%s/network.inp", daemon.folder);
    int silent_count = 0, solved_count = 0, missed_count = 0;
    for (int seed = 0; seed < SMALL_NETWORK_COUNT; seed++) {
        char *inp = small_network_inp(seed);
        const bool is_silent = epanet_is_silent(&toolkit, path, inp), is_solved = converges(&daemon, inp);
        silent_count += is_silent;
        solved_count += is_solved;
        missed_count += is_silent && !is_solved;
        free(inp);
    }
    bench_daemon_stop(&daemon);
    printf("Of %d networks, EPANET solves %d without a warning. cgd converges on %d, and fails on %d of EPANET's.\n",
           SMALL_NETWORK_COUNT, silent_count, solved_count, missed_count);
    return missed_count > 0;
}
