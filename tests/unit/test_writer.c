#include "proto/writer.h"
#include "tests/support/support.h"

#include <math.h>

static const char *finish(cg_writer *writer)
{
    cg_write_finish(writer);
    cr_assert_eq(cg_writer_status(writer), CG_OK);
    const char *line = test_format("%.*s", (int)writer->text.size, writer->text.data);
    cg_writer_free(writer);
    return line;
}

Test(writer, nests_values_and_closes_what_is_open)
{
    cg_writer writer = {0};
    cg_write_object(&writer, NULL);
    cg_write_list(&writer, "a");
    cg_write_end(&writer);
    cg_write_list(&writer, "b");
    cg_write_bool(&writer, NULL, true);
    cg_write_double(&writer, NULL, NAN);
    cg_write_object(&writer, NULL);
    cg_write_int(&writer, "c", -3);
    const char *line = finish(&writer);
    cr_expect_str_eq(line, "{\"a\":[],\"b\":[true,null,{\"c\":-3}]}\n");
}

Test(writer, strings_are_escaped_and_always_valid_utf8)
{
    const char *const cases[][2] = {
        {"a\"\\\n\x01", "a\\\"\\\\\\n\\u0001"},
        {"\xC3\xA9\xF0\x9F\x92\xA7", "\xC3\xA9\xF0\x9F\x92\xA7"},
        {"caf\xE9", "caf\\u00e9"},                 // Latin-1
        {"\xE2\x82", "\\u00e2\\u0082"},            // cut short
        {"\xE0\x80\x80", "\\u00e0\\u0080\\u0080"}, // overlong
        {"\xED\xA0\x80", "\\u00ed\\u00a0\\u0080"}, // a surrogate
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cg_writer writer = {0};
        cg_write_string(&writer, NULL, cases[i][0]);
        const char *line = finish(&writer);
        cr_expect_str_eq(line, test_format("\"%s\"\n", cases[i][1]));
    }
}

Test(writer, arrays_are_nested_lists_by_default)
{
    const int32_t values[] = {1, 2, 3, 4};
    cg_writer writer = {0};
    cg_write_list(&writer, NULL);
    cg_write_array(&writer, NULL, CG_I32, values, (cg_shape){3, {2, 1, 2}});
    cg_write_array(&writer, NULL, CG_I32, values, (cg_shape){2, {2, 0}});
    cg_write_array(&writer, NULL, CG_I32, values, (cg_shape){2, {0, 2}});
    const char *line = finish(&writer);
    cr_expect_str_eq(line, "[[[[1,2]],[[3,4]]],[[],[]],[]]\n");
}

Test(writer, binary_arrays_are_aligned_references)
{
    const double values[] = {0.1, NAN};
    cg_writer writer = {.binary = true};
    cg_write_object(&writer, NULL);
    cg_write_file(&writer, "f", "abc", 3);
    cg_write_array(&writer, "x", CG_F64, values, (cg_shape){2, {1, 2}});
    cr_expect_arr_eq(writer.payload.data + 8, values, sizeof values);
    const char *line = finish(&writer);
    cr_expect_str_eq(line, "{\"f\":{\"dtype\":\"u8\",\"offset\":0,\"count\":3},"
                           "\"x\":{\"dtype\":\"f64\",\"offset\":8,\"count\":2,\"shape\":[1,2]},\"bytes\":24}\n");
}

Test(writer, stops_growing_at_its_limit)
{
    static const double values[1000];
    cg_writer writer = {.text.limit = 100};
    cg_write_doubles(&writer, NULL, values, 1000);
    cr_expect_eq(cg_writer_status(&writer), CG_ERR_LIMIT);
    cr_expect_leq(writer.text.capacity, 100);
    cg_writer_free(&writer);
}
