// A call as a method sees it, with a stand-in for the client.
#include "rpc/job.h"
#include "tests/support/support.h"

#include <stdlib.h>

static cg_service *service;
static cg_request request;
static cg_job job;
static cg_error error;
static const char *sent = "";
static int refusals; // of room, still to come
static bool cancel_while_waiting;

static void record(cg_request *from, cg_writer *message)
{
    (void)from;
    sent = test_format("%s%.*s", sent, (int)message->text.size, message->text.data);
    cg_writer_free(message);
}

static bool await_room(cg_request *from, double wait_us)
{
    (void)wait_us;
    if (cancel_while_waiting)
        from->stop = "cancelled";
    return refusals-- <= 0;
}

static void begin_call(void)
{
    static const cg_peer peer = {.send = record, .await_room = await_room};
    cg_service_options options = {.limits = cg_limits_default(), .threads = 1, .no_gpu = true};
    options.limits.memory_bytes = 1000;
    options.limits.reply_bytes = 200;
    cr_assert_eq(cg_service_create(&options, &service, &error), CG_OK);
    cg_message message = {.text = strdup("{\"id\":7}"), .text_size = 8};
    cg_scan_line(&message.scan, message.text, message.text_size);
    cg_request_init(&request, &message, &peer);
    cg_job_init(&job, &request, service);
}

static void end_call(void)
{
    cg_job_release(&job);
    cg_writer_free(&job.chunk);
    cg_request_free(&request);
    cg_service_destroy(service);
}

TestSuite(call, .init = begin_call, .fini = end_call);

Test(call, a_chunk_waits_for_room_and_names_its_request)
{
    refusals = 3;
    cg_write_int(cg_call_begin_chunk(&job.call, 40), "row", 1);
    cr_assert_eq(cg_call_send_chunk(&job.call, &error), CG_OK);
    cr_expect_eq(refusals, -1);
    cr_expect_str_eq(sent, "{\"jsonrpc\":\"2.0\",\"method\":\"chunk\",\"params\":{\"id\":7,\"first\":40,\"row\":1}}\n");
}

Test(call, a_waiting_chunk_can_be_cancelled)
{
    refusals = 1000;
    cancel_while_waiting = true;
    cg_call_begin_chunk(&job.call, 0);
    cr_expect_eq(cg_call_send_chunk(&job.call, &error), CG_ERR_CANCELLED);
    cr_expect_str_empty(sent);
}

Test(call, an_oversized_message_is_refused_with_advice)
{
    static const double values[500];
    cg_write_doubles(cg_call_begin_chunk(&job.call, 0), "x", values, 500);
    cr_expect_eq(cg_call_send_chunk(&job.call, &error), CG_ERR_LIMIT);
    test_expect_contains(error.message, "stream");
    cr_expect_str_empty(sent);
}

Test(call, memory_is_budgeted_and_given_back)
{
    cr_expect_not_null(cg_call_alloc(&job.call, 100, 8, &error));
    cr_expect_null(cg_call_alloc(&job.call, 100, 8, &error));
    cr_expect_eq(error.status, CG_ERR_LIMIT);
    cr_expect_null(cg_call_alloc(&job.call, SIZE_MAX / 4 + 1, 8, &error), "the size overflows to 0");
    cg_job_release(&job);
    cr_expect_eq(service->claimed_bytes, 0);
}

Test(call, gpu_is_refused_with_the_reason_where_auto_takes_the_cpu)
{
    cg_gpu *gpu;
    cr_expect(cg_call_gpu(&job.call, &gpu, &error) == CG_OK && !gpu);
    job.call.backend = CG_BACKEND_GPU;
    cr_expect_eq(cg_call_gpu(&job.call, &gpu, &error), CG_ERR_UNAVAILABLE);
    test_expect_contains(error.message, "--no-gpu");
}

Test(call, a_bad_param_is_named_by_its_whole_path)
{
    job.call.params.json = test_parse("{\"m\":{\"n\":1.5,\"t\":1e999,\"k\":\"c\",\"N\":1,\"z\":null}}");
    cg_params inner;
    cr_assert_eq(cg_params_object(&job.call.params, "m", &inner, &error), CG_OK);
    const cg_member members[] = {
        {.name = "n", .forms = CG_AS_WHOLE, CG_RANGE(0, 9)},
        {.name = "z", .forms = CG_AS_WHOLE, CG_RANGE(0, 9)},
        {.name = "d", .forms = CG_AS_WHOLE, CG_RANGE(0, 9), CG_DEFAULT(7)},
        {.name = "t", .forms = CG_AS_NUMBER, CG_RANGE(0, 1)},
        {.name = "k", .forms = CG_AS_CHOICE, .choices = "a cg"},
        {0},
    };
    inner.members = members;
    int whole = 4;
    double real = 0;
    cr_expect(cg_params_whole(&inner, "z", &whole, &error) == CG_OK && whole == 4);
    cr_expect(cg_params_whole(&inner, "d", &whole, &error) == CG_OK && whole == 7);
    cr_expect_eq(cg_params_whole(&inner, "n", &whole, &error), CG_ERR_INPUT);
    cr_expect_str_eq(error.field, "m.n");
    cr_expect_eq(cg_params_number(&inner, "t", &real, &error), CG_ERR_INPUT);
    cr_expect_str_eq(error.message, "m.t must be a finite number");
    cr_expect_eq(cg_params_one_of(&inner, "k", &whole, &error), CG_ERR_INPUT);
    cr_expect_str_eq(error.message, "m.k must be one of a, cg, not 'c'");
    cr_expect_eq(cg_params_check(&inner, &error), CG_ERR_INPUT);
    cr_expect_str_eq(error.field, "m.N");
}
