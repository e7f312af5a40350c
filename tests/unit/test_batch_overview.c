#include "client/commands/batch/overview.h"
#include "tests/support/support.h"

Test(batch_overview, the_warnings_of_several_requests_are_given_once_with_their_counts_added)
{
    const cJSON *result = test_parse("{\"warnings\": [{\"code\": \"encoding\", \"message\": \"in Latin-1\"},"
                                     "{\"code\": \"epanet_quirk\", \"message\": \"in 3 of 40 scenarios, a rule\"}]}");
    cg_overview overview = {.total = 80};
    cg_error err;
    for (int request = 0; request < 2; request++)
        cr_assert_eq(cg_overview_add_result(&overview, result, &(cg_part){0}, &err), CG_OK);
    cr_expect_eq(cJSON_GetArraySize(test_item(overview.said, "warnings")), 2);
    cr_expect_str_eq(test_string(overview.said, "warnings.0.message"), "in 6 of 80 scenarios, a rule");
    cr_expect_str_eq(test_string(overview.said, "warnings.1.message"), "in Latin-1");
    cg_overview_free(&overview);
}
