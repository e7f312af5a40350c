#include "tests/fuzz/rig.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

// Times are the processor's, so that a busy machine raises no false alarm.
enum { RUN_US = 60000, DEAF_S = 5, MAX_PARSED_BYTES = 32 << 10, SHARED_BYTES = 32 << 10, MIB = 1 << 20 };

typedef struct exchange {
    cg_request request;
    int reply_count;
    cJSON *reply;
} exchange;

static _Atomic(cg_request *) running; // for the timer's signal

void rig_fail(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: required: %s\n", file, line, condition);
    abort();
}

static void on_timer(int number)
{
    (void)number;
    cg_request *request = running;
    if (request && atomic_exchange(&request->stop, "the job has had its time"))
        abort(); // the stack shows the loop that does not poll its task
}

static void watch(cg_request *request)
{
    running = request;
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_timer, .sa_flags = SA_RESTART}, NULL);
    struct itimerval timer = {.it_value.tv_usec = request ? RUN_US : 0, .it_interval.tv_sec = DEAF_S};
    setitimer(ITIMER_PROF, &timer, NULL);
}

static cJSON *parse_sent(const cg_writer *message)
{
    cJSON *json = cJSON_ParseWithLength(message->text.data, message->text.size);
    REQUIRE(cJSON_IsObject(json));
    double declared = cJSON_GetNumberValue(cJSON_GetObjectItem(json, "bytes"));
    REQUIRE(message->payload.size == 0 || declared == (double)message->payload.size);
    const cJSON *error = cJSON_GetObjectItem(json, "error");
    const char *reason = cJSON_GetStringValue(cJSON_GetObjectItem(error, "message"));
    REQUIRE(!error || (reason && *reason));
    return json;
}

static void receive(cg_request *request, cg_writer *message)
{
    const cg_bytes *text = &message->text;
    REQUIRE(cg_writer_status(message) == CG_OK);
    REQUIRE(memchr(text->data, '\n', text->size) == text->data + text->size - 1);
    if (getenv("FUZZ_SHOW"))
        fprintf(stderr, "%.*s", (int)text->size, text->data);
    cJSON *json = text->size <= MAX_PARSED_BYTES ? parse_sent(message) : NULL;
    if (request == running && request->answered) {
        exchange *current = (exchange *)request;
        current->reply_count++;
        current->reply = json;
    } else {
        cJSON_Delete(json);
    }
    cg_writer_free(message);
}

static bool await_room(cg_request *request, double wait_us)
{
    (void)request, (void)wait_us;
    return true;
}

static bool cancel(cg_request *request, const cJSON *target)
{
    return cg_request_has_id(request, target);
}

static cg_status cancel_job(cg_request *request, uint64_t number, bool *found, cg_error *err)
{
    (void)request, (void)number, (void)err;
    *found = false;
    return CG_OK;
}

static void write_jobs(cg_request *request, cg_writer *writer)
{
    (void)request, (void)writer;
}

const cg_peer rig_peer = {
    .send = receive, .await_room = await_room, .cancel = cancel, .cancel_job = cancel_job, .write_jobs = write_jobs};

cg_service *rig_open(void)
{
    static cg_limits limits;
    if (!limits.handles) {
        limits = cg_limits_default();
        limits.memory_bytes = (size_t)32 * MIB;
        limits.cache_bytes = (size_t)8 * MIB;
        limits.reply_bytes = limits.gunzip_bytes = MIB;
        limits.elements = limits.handles = 2048;
    }
    cg_service *service = NULL;
    cg_error error;
    const cg_service_options options = {.limits = limits, .threads = 1, .no_gpu = true};
    REQUIRE(cg_service_create(&options, &service, &error) == CG_OK);
    return service;
}

void rig_close(cg_service *service)
{
    cg_residents_release_all(service);
    REQUIRE(service->claimed_bytes == 0 && service->shared_bytes == 0 && service->shared_blocks == 0);
    cg_service_destroy(service);
}

static int make_memfd(const void *content, size_t content_bytes, size_t size_bytes, bool is_sealed)
{
    const int descriptor = memfd_create("fuzz", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    REQUIRE(descriptor >= 0 && ftruncate(descriptor, (off_t)size_bytes) == 0);
    REQUIRE(content_bytes == 0 || write(descriptor, content, content_bytes) == (ssize_t)content_bytes);
    REQUIRE(!is_sealed || fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK) == 0);
    return descriptor;
}

static void share_memory(cg_service *service, cg_request *request)
{
    const cg_payload payload = request->message.payload;
    const int descriptors[] = {make_memfd(payload.data, payload.size, payload.size + 1, true),
                               make_memfd(NULL, 0, SHARED_BYTES, true)};
    for (size_t i = 0; i < 2; i++) {
        cg_error error;
        REQUIRE(cg_shared_memory_map(request->shared, service, i + 1, descriptors[i], &error) == CG_OK);
        close(descriptors[i]);
    }
    request->descriptor = make_memfd(NULL, 0, payload.size, request->message.text_size % 2 == 0);
    request->has_descriptor = true;
}

cJSON *rig_serve(cg_service *service, const char *line, const void *payload, size_t payload_bytes)
{
    cg_message message = {.text = strdup(line), .text_size = strlen(line)};
    if (payload_bytes > 0)
        message.payload = (cg_payload){memcpy(malloc(payload_bytes), payload, payload_bytes), payload_bytes};
    cg_scan_line(&message.scan, message.text, message.text_size);

    exchange current = {0};
    cg_request_init(&current.request, &message, &rig_peer);
    cg_shared_memory shared;
    cg_shared_memory_init(&shared);
    current.request.shared = &shared;
    if (strstr(line, "memory") || strstr(line, "_in\""))
        share_memory(service, &current.request);
    watch(&current.request);
    cg_request_serve(&current.request, service);
    watch(NULL);
    REQUIRE(current.reply_count == 1 || (current.reply_count == 0 && !current.request.id));
    cg_request_count(&current.request, service);
    cg_request_free(&current.request);
    cg_shared_memory_free(&shared);
    return current.reply;
}

void rig_serve_file(const rig_job *job, const uint8_t *file, size_t size_bytes)
{
    char line[1024];
    snprintf(line, sizeof line,
             "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"%s\","
             "\"params\":{%s{\"dtype\":\"u8\",\"offset\":0,\"count\":%zu}%s}}",
             job->method, job->before, size_bytes, job->after);
    cg_service *service = rig_open();
    cJSON_Delete(rig_serve(service, line, file, size_bytes));
    rig_close(service);
}
