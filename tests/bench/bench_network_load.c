// How the time to read and analyse a network grows with its size, on generated towns that the daemon has not seen.
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "tests/bench/harness.h"
#include "water/model/generate.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 5, SMALL = 10000, LARGE = 100000 };

typedef struct load_times {
    double read_us[ROUNDS], analyse_us[ROUNDS];
} load_times;

static void load_town(bench_daemon *daemon, int junction_count, int round, load_times *times)
{
    cg_generate_options options = cg_generate_defaults(junction_count, (uint64_t)round + 1);
    options.tanks = options.pumps = options.valves = options.patterns = options.controls = true;
    char *text = NULL;
    size_t size_bytes = 0;
    cg_error err;
    if (cg_generate_inp(&options, &text, &size_bytes, &err) != CG_OK)
        bench_die("%s", err.message);
    cg_write_file(cg_client_begin_request(&daemon->client, "network.load"), "inp", text, size_bytes);
    cg_reply reply = bench_call(daemon, NULL);
    times->read_us[round] = cJSON_GetNumberValue(cg_json_at(reply.json, "timing.parse"));
    times->analyse_us[round] = cJSON_GetNumberValue(cg_json_at(reply.json, "timing.setup"));
    cg_reply_release(&reply);
    free(text);
}

static double print_medians_us(int junction_count, load_times *times)
{
    const double read_us = bench_median(times->read_us, ROUNDS);
    const double analyse_us = bench_median(times->analyse_us, ROUNDS);
    printf("%7s junctions: read in %s, analysed in %s\n", cg_count_text(junction_count).text,
           cg_elapsed_text(read_us).text, cg_elapsed_text(analyse_us).text);
    return read_us + analyse_us;
}

int main(void)
{
    bench_daemon daemon;
    bench_daemon_start(&daemon, NULL);
    bench_print_hardware(&daemon);
    load_times small;
    load_times large;
    for (int round = 0; round < ROUNDS; round++) {
        load_town(&daemon, SMALL, round, &small);
        load_town(&daemon, LARGE, round, &large);
    }
    bench_daemon_stop(&daemon);
    const double small_us = print_medians_us(SMALL, &small);
    const double large_us = print_medians_us(LARGE, &large);
    printf("Ten times the junctions take %.1f times as long (medians of %d towns)\n", large_us / small_us, ROUNDS);
    return EXIT_SUCCESS;
}
