#include "proto/array.h"
#include "proto/gzip.h"
#include "tests/support/support.h"

#include <math.h>

// Feeds the stream `step` bytes at a time, and lists its messages as "line|payload;", or ends with the error.
static const char *frame(const char *stream, size_t step, cg_framer framer)
{
    const char *found = "";
    cg_message message;
    cg_error error;
    for (size_t left = strlen(stream);;) {
        if (cg_framer_next(&framer, &message, &error) != CG_OK) {
            found = test_format("%s%s", found, error.message);
            break;
        }
        if (message.text) {
            found = test_format("%s%s|%.*s;", found, message.text, (int)message.payload.size,
                                message.payload.data ? message.payload.data : "");
            cg_message_free(&message);
            continue;
        }
        if (left == 0)
            break;
        size_t size = 0;
        char *space = cg_framer_space(&framer, &size);
        size = size < step ? size : step;
        size = size < left ? size : left;
        memcpy(space, stream, size);
        cg_framer_advance(&framer, size);
        stream += size;
        left -= size;
    }
    cg_framer_free(&framer);
    return found;
}

Test(frame, only_a_top_level_bytes_starts_a_payload_however_the_stream_is_split)
{
    const char *stream = "{\"p\":{\"bytes\":9},\"s\":\"\\\",\\\"bytes\\\":7\\u00e9\"}\n"
                         "\r\n{\"a\":\"bytes\", \"bytes\" : 3 }\na\nb{\"bytes\":0}\n";
    for (size_t step = 1; step <= strlen(stream); step++) {
        const char *found = frame(stream, step, (cg_framer){0});
        cr_assert_str_eq(found, "{\"p\":{\"bytes\":9},\"s\":\"\\\",\\\"bytes\\\":7\\u00e9\"}|;"
                                "{\"a\":\"bytes\", \"bytes\" : 3 }|a\nb;{\"bytes\":0}|;");
    }
}

Test(frame, a_large_line_keeps_what_follows_it)
{
    const char *line = test_format("{\"bytes\":2,\"s\":\"%400000s\"}", "");
    const char *found = frame(test_format("{}\n%s\nxy[]\n", line), 50000, (cg_framer){0});
    cr_expect(strcmp(found, test_format("{}|;%s|xy;[]|;", line)) == 0);
}

Test(frame, bad_or_excessive_sizes_break_it)
{
    const cg_framer bounded = {.max_line_bytes = 30, .max_payload_bytes = 100};
    const char *const cases[][2] = {
        {"{\"bytes\":-1}\n", "whole number"},     {"{\"bytes\":1.5}\n", "whole number"},
        {"{\"bytes\":\"4\"}\n", "whole number"},  {"{\"bytes\":101}\n", "payload_bytes"},
        {"{\"bytes\":1e999}\n", "payload_bytes"}, {"[1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1", "message_bytes"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        test_expect_contains(frame(cases[i][0], 7, bounded), cases[i][1]);
}

Test(frame, the_scan_counts_values_and_depth_outside_strings)
{
    const char *line = "{\"id\": \"[,\" ,\"p\":[[1,2],[3]],\"z\":\"\\\\u0000\"}";
    cg_scan scan = {0};
    cg_scan_line(&scan, line, strlen(line));
    cr_expect_eq(scan.elements, 8);
    cr_expect_eq(scan.max_depth, 3);
    cr_expect_not(scan.has_nul);
    cr_expect_eq(scan.values[CG_KEY_ID].start, 7);
    cr_expect_eq(scan.values[CG_KEY_ID].size, 4);
}

Test(array, nested_lists_are_read_in_row_order)
{
    cg_array array;
    cg_error error;
    double values[4];
    cr_assert_eq(cg_array_open(test_parse("[[1,2.5],[null,4]]"), (cg_payload){0}, "a", &array, &error), CG_OK);
    cr_assert(array.count == 4 && array.shape.rank == 2 && array.shape.size[1] == 2);
    cr_assert_eq(cg_array_to_doubles(&array, "a", values, &error), CG_OK);
    cr_expect(values[0] == 1 && values[1] == 2.5 && isnan(values[2]) && values[3] == 4);
}

Test(array, a_reference_is_used_in_place_only_when_aligned)
{
    double storage[3] = {0};
    const double value = 0.1;
    memcpy((char *)storage + 9, &value, sizeof value);
    const cg_payload payload = {(char *)storage, sizeof storage};
    cg_array array;
    cg_error error;
    cg_array_open(test_parse("{\"dtype\":\"f64\",\"offset\":8,\"count\":2}"), payload, "a", &array, &error);
    cr_expect_eq(cg_array_in_place(&array, CG_F64), storage + 1);
    cg_array_open(test_parse("{\"dtype\":\"f64\",\"offset\":9,\"count\":1}"), payload, "a", &array, &error);
    cr_expect_null(cg_array_in_place(&array, CG_F64));
    double copy = 0;
    cr_assert_eq(cg_array_to_doubles(&array, "a", &copy, &error), CG_OK);
    cr_expect_eq(copy, value);
}

Test(array, faults_are_named_with_their_place)
{
    int64_t storage[] = {1, (int64_t)1 << 40};
    const char *const cases[][2] = {
        {"7", "a must be a list"},
        {"[[1,2],[3]]", "a[1] must be a list of 2"},
        {"[[1,2],[3,\"x\"]]", "a[1][1] must be a whole number"},
        {"[1,2.5]", "a[1] must be a whole number"},
        {"[[[[[1]]]]]", "dimensions"},
        {"{\"dtype\":\"i64\",\"offset\":0,\"count\":2}", "a[1] must be a whole number"},
        {"{\"dtype\":\"i64\",\"offset\":1,\"count\":2}", "do not fit"},
        {"{\"dtype\":\"u8\",\"offset\":17,\"count\":0}", "do not fit"},
        {"{\"dtype\":\"u8\",\"offset\":-1,\"count\":1}", "whole numbers"},
        {"{\"dtype\":\"f16\",\"offset\":0,\"count\":1}", "dtype"},
        {"{\"dtype\":\"u8\",\"offset\":0,\"count\":0,\"shape\":[4294967296,4294967296]}", "shape"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cg_array array;
        cg_error error = {0};
        int32_t values[4];
        if (cg_array_open(test_parse(cases[i][0]), (cg_payload){(char *)storage, 16}, "a", &array, &error) == CG_OK)
            cg_array_to_ints(&array, "a", values, &error);
        test_expect_contains(error.message, cases[i][1]);
        cr_expect_str_eq(error.field, "a");
    }
}

Test(gzip, expands_every_member_within_the_limit)
{
    const char *path = test_write("text", test_format("%100000s", "end"));
    size_t size = 0;
    test_process *gzip = test_spawn((const char *const[]){"gzip", "-c", path, path, NULL}, NULL);
    test_wait(gzip);
    const char *packed = test_read(gzip->out_path, &size);

    const struct {
        size_t size, limit;
        cg_status status;
    } cases[] = {{size, 200000, CG_OK}, {size, 199999, CG_ERR_LIMIT}, {size - 3, 0, CG_ERR_INPUT}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cg_bytes out = {.limit = cases[i].limit};
        cg_error error;
        cr_expect_eq(cg_gunzip(packed, cases[i].size, &out, &error), cases[i].status);
        if (cases[i].status == CG_OK)
            cr_expect(out.size == 200000 && memcmp(out.data + 199997, "end", 3) == 0);
        cg_bytes_free(&out);
    }
}
