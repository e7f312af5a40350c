// `cgctl generate`, and the choice of a method for what it writes.
#include "tests/support/support.h"

Test(generate, a_town_is_solved_by_either_method)
{
    test_daemon *daemon = test_daemon_start(NULL);
    const char *path = test_path("town.inp");
    cr_assert_eq(test_cgctl(daemon, "generate", "500", "--operated", "--units", "gpm", "--output", path).exit_code, 0);

    test_output run = test_cgctl(daemon, "submit", path, "--duration", "2:00", "--method", "cg");
    cr_expect_eq(run.exit_code, 0, "%s", run.err);
    test_expect_contains(run.out, "500 junctions, 1 reservoir, 1 tank");
    test_expect_contains(run.out, "GPM delivered");
    test_expect_contains(run.out, "conjugate gradients");

    run = test_cgctl(daemon, "submit", path, "--duration", "0", "--json");
    test_expect_contains(run.out, "\"method\":\"direct\"");

    run = test_cgctl(daemon, "submit", path, "--method", "guess");
    cr_expect_eq(run.exit_code, 2);
    test_expect_contains(run.err, "direct");
    test_daemon_stop(daemon);
}

Test(generate, a_size_out_of_range_is_refused)
{
    test_daemon *daemon = test_daemon_start(NULL);
    const char *sizes[] = {"1", "1000001", "many", "1e3"};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        test_output run = test_cgctl(daemon, "generate", sizes[i]);
        cr_expect_eq(run.exit_code, 2);
        test_expect_contains(run.err, "from 2 to 1000000");
    }
    test_daemon_stop(daemon);
}
