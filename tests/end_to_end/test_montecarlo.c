// `cgctl montecarlo` and network.montecarlo.
#include "tests/support/support.h"

#include <math.h>

static const char *const one_pipe = "[OPTIONS]\nUNITS LPS\nACCURACY 1e-6\n[RESERVOIRS]\nR 50\n[JUNCTIONS]\nJ 0 20\n"
                                    "[PIPES]\nP R J 1000 150 100\n";

static const cJSON *study(test_client *client, const char *lines, const char *params)
{
    return test_call(client, "network.montecarlo", "{\"inp\":%s,%s}", test_quote(test_format("%s%s", one_pipe, lines)),
                     params);
}

// The loss goes as (demand / roughness)^1.852, so with lognormal factors it is lognormal too.
Test(montecarlo, one_pipe_has_a_lognormal_head_loss)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const cJSON *result = study(test_connect(daemon), "", "\"samples\":40000,\"min_pressure\":30");
    const double loss_m = 50 - test_number(result, "table.base_pressure.0"), sigma = 1.852 * sqrt(2 * log(1.01));
    const double mean_m = loss_m * exp(sigma * sigma / 2), deviation_m = mean_m * sqrt(expm1(sigma * sigma));
    const double error_m = 4 * deviation_m / sqrt(40000); // four standard errors of the mean
    cr_expect_float_eq(test_number(result, "table.mean.0"), 50 - mean_m, error_m);
    cr_expect_float_eq(test_number(result, "table.std.0"), deviation_m, error_m);
    cr_expect_float_eq(test_number(result, "table.p5.0"), 50 - loss_m * exp(1.6449 * sigma), 3 * error_m);
    cr_expect_float_eq(test_number(result, "table.chance_low.0"), erfc(log(20 / loss_m) / sigma / M_SQRT2) / 2, 0.01);
    cr_expect_eq(test_number(result, "rank.limit"), 30);
    test_daemon_stop(daemon);
}

Test(montecarlo, a_kept_sample_is_the_network_with_its_factors)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *patterned = "[PATTERNS]\n1 0.5 1 0.7\n[TIMES]\nDURATION 2:00\n";
    test_client *client = test_connect(daemon);
    const double loss_m = 50 - test_number(study(client, "", "\"samples\":1"), "table.base_pressure.0");
    const char *times[] = {"\"at\":\"peak\"", "\"at\":0,\"duration\":7200"};
    for (int i = 0; i < 2; i++) {
        const cJSON *result =
            study(client, patterned, test_format("%s,\"system_spread\":0.1,\"samples\":3,\"keep\":\"all\"", times[i]));
        cr_expect_str_eq(test_string(result, "samples.columns.4"), "roughness_factor:P");
        const cJSON *row = test_item(result, "samples.values.2");
        const double ratio = test_number(row, "2") * test_number(row, "3") / test_number(row, "4");
        cr_expect_float_eq(test_number(row, "1"), 50 - loss_m * pow(ratio, 1.852), 1e-6);
    }
    test_daemon_stop(daemon);
}

Test(montecarlo, samples_that_are_cut_off_or_do_not_converge_are_counted)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    const char *shut_when_low =
        "[JUNCTIONS]\nK 0 0.01\n[PIPES]\nQ J K 10 150 100\n[CONTROLS]\nLINK Q CLOSED IF NODE J BELOW 30\n";
    const cJSON *result = study(client, shut_when_low, "\"samples\":500,\"min_pressure\":0");
    const double cut_off = test_number(result, "verdicts.cut_off");
    cr_expect(cut_off > 0 && cut_off + test_number(result, "verdicts.solved") == 500);
    cr_expect_eq(test_number(result, "table.chance_cut_off.1"), cut_off / 500);
    cr_expect_eq(test_number(result, "table.chance_low.1"), cut_off / 500);
    cr_expect_gt(test_number(result, "table.min.1"), 29.9);

    const char *hunting = "[PIPES]\nQ R J 1000 150 100 0 CLOSED\n[CONTROLS]\nLINK Q OPEN IF NODE J BELOW 30\n"
                          "LINK Q CLOSED IF NODE J ABOVE 30.01\n";
    result = study(client, hunting, "\"samples\":500");
    cr_expect_str_eq(test_string(result, "status"), "not_converged");
    cr_expect_gt(test_number(result, "verdicts.not_converged"), 0);
    cr_expect_gt(test_number(result, "table.min.0"), 29.9);
    test_daemon_stop(daemon);
}

Test(montecarlo, cgctl_streams_kept_samples_and_names_bad_options)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *inp = test_write("one.inp", one_pipe), *kept = test_path("kept.csv");
    test_output run =
        test_cgctl(daemon, "montecarlo", inp, "--samples", "40000", "--first-sample", "5", "--keep", kept);
    cr_assert_eq(run.exit_code, 0, "%s", run.err);
    test_expect_contains(run.out, "40000 converged");
    test_expect_contains(test_read(kept, NULL), "sample,converged,pressure:J\n5,1,");
    test_expect_contains(test_read(kept, NULL), "\n40004,1,");
    const char *faults[][3] = {{"--demand-spread", "10", "such as 0.1 for 10%"},
                               {"--percentiles", "50,5", "rising"},
                               {"--nodes", "R", "not a junction"},
                               {"--samples", "0", "--samples"}};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        run = test_cgctl(daemon, "montecarlo", inp, faults[i][0], faults[i][1]);
        cr_expect_eq(run.exit_code, 2);
        test_expect_contains(run.err, faults[i][2]);
    }
    test_daemon_stop(daemon);
}
