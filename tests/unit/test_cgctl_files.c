#include "client/cli/output/output.h"
#include "client/commands/submit/file_kind.h"
#include "tests/support/support.h"

#include <sys/stat.h>
#include <unistd.h>

static const cg_arguments no_arguments = {0};

static cg_file_kind kind_of(const char *path)
{
    cg_input input;
    cg_error err;
    cr_assert_eq(cg_input_read(&input, path, &err), CG_OK, "%s", err.message);
    const cg_file_kind kind = cg_file_kind_of(&input);
    cg_input_release(&input);
    return kind;
}

Test(cgctl_files, content_decides_the_kind_before_the_name)
{
    cr_expect_eq(kind_of(test_write("a.inp", "%%MatrixMarket matrix\n")), CG_FILE_MATRIX);
    cr_expect_eq(kind_of(test_write("b.mtx", "\xEF\xBB\xBF\r\n [TITLE]\r\n")), CG_FILE_NETWORK);
    cr_expect_eq(kind_of(test_write_bytes("c.txt", "\xFF\xFE[\0T\0I\0", 8)), CG_FILE_NETWORK);
    cr_expect_eq(kind_of(test_write("d.txt", "Exported model\r[JUNCTIONS]\r")), CG_FILE_NETWORK);
    cr_expect_eq(kind_of(test_write("e.MTX", "3 3 1\n")), CG_FILE_MATRIX);
    cr_expect_eq(kind_of(test_write("f.INP", "")), CG_FILE_NETWORK);
    cr_expect_eq(kind_of(test_write("g.csv", "a,b\n1,2\n")), CG_FILE_UNKNOWN);
}

Test(cgctl_files, the_kind_is_seen_through_gzip)
{
    cr_assert_eq(test_run("gzip", test_write("data", "%%MatrixMarket matrix\n")).exit_code, 0);
    cr_expect_eq(kind_of(test_path("data.gz")), CG_FILE_MATRIX);
}

Test(cgctl_files, an_unreadable_input_is_named)
{
    cg_input input;
    cg_error err;
    cr_expect_eq(cg_input_read(&input, test_path("absent.inp"), &err), CG_ERR_INPUT);
    test_expect_contains(err.message, "absent.inp: No such file");
    cr_expect_eq(cg_input_read(&input, test_path("."), &err), CG_ERR_INPUT);
    test_expect_contains(err.message, "Is a directory");
}

Test(cgctl_files, an_output_replaces_the_old_file_only_on_commit)
{
    mkdir(test_path("results"), 0700);
    const char *path = test_write("results/out.csv", "old");
    chmod(path, 0640);
    cg_output output = {0};
    cg_error err;
    for (int commit = 0; commit < 2; commit++) {
        cr_assert_eq(cg_output_add(&output, &no_arguments, path, &err), CG_OK, "%s", err.message);
        fputs("new", output.stream);
        fflush(output.stream);
        cr_expect_str_eq(test_read(path, NULL), "old");
        if (commit)
            cr_expect_eq(cg_output_commit(&output, &err), CG_OK, "%s", err.message);
        cg_output_discard(&output);
        cr_expect_str_eq(test_read(path, NULL), commit ? "new" : "old");
        cr_expect_str_eq(test_run("ls", "-A", test_path("results")).out, "out.csv\n");
    }
    struct stat status;
    cr_expect(stat(path, &status) == 0 && (status.st_mode & ACCESSPERMS) == 0640);
}

Test(cgctl_files, an_output_is_written_through_a_link)
{
    const char *real_path = test_write("real.csv", "old");
    cr_assert_eq(symlink(real_path, test_path("link.csv")), 0);
    cg_output output = {0};
    cg_error err;
    cr_assert_eq(cg_output_add(&output, &no_arguments, test_path("link.csv"), &err), CG_OK);
    fputs("new", output.stream);
    cr_expect_eq(cg_output_commit(&output, &err), CG_OK);
    cr_expect_str_eq(test_read(real_path, NULL), "new");
}

Test(cgctl_files, an_output_that_cannot_be_written_says_why)
{
    cg_output output = {0};
    cg_error err;
    cr_expect_eq(cg_output_add(&output, &no_arguments, test_path("absent/out.csv"), &err), CG_ERR_INPUT);
    test_expect_contains(err.message, "absent/out.csv: No such file");

    cr_assert_eq(cg_output_add(&output, &no_arguments, "/dev/full", &err), CG_OK);
    fputs("text", output.stream);
    cr_expect_eq(cg_output_commit(&output, &err), CG_ERR_INPUT);
    test_expect_contains(err.message, "No space left");
}
