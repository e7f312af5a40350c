#include "client/cli/json.h"
#include "client/cli/output/heading.h"
#include "tests/support/support.h"

Test(cgctl_heading, warnings_are_sorted_by_gravity_and_none_is_lost)
{
    const char *text = "{\"status\": \"solved\", \"warnings\": [{\"code\": \"negative_pressure\"},"
                       "{\"code\": \"departure\"}, {\"code\": \"no_effect\"}, {\"code\": \"epanet_quirk\"},"
                       "{\"code\": \"unbalanced\"}, {\"code\": \"disconnected\"}]}";
    const cJSON *result = test_parse(text);
    cr_assert_eq(cg_heading_copy(result, NULL, &(cg_error){0}), CG_OK);
    const cg_heading_text codes = cg_heading_warning_codes(result);
    cr_expect_str_eq(codes.text, "unbalanced disconnected negative_pressure no_effect epanet_quirk departure");
    cr_expect_str_eq(result->child->string, "warnings");
}

Test(cgctl_heading, an_item_is_inserted_at_any_place)
{
    for (int place = 0; place <= 3; place++) {
        cJSON *list = (cJSON *)test_parse("[0, 1, 2]");
        cr_assert(cg_json_insert(list, place, cJSON_CreateNumber(9)));
        cr_assert_eq(cJSON_GetArraySize(list), 4);
        for (int i = 0; i < 4; i++)
            cr_expect_eq(cJSON_GetArrayItem(list, i)->valueint, i == place ? 9 : i - (i > place));
    }
}
