// A stream of bytes must give the same messages however it is cut into reads, and the scan of each line must bound
// its parse. Each message is then offered as the first over TCP.
#include "tests/fuzz/rig.h"

#include <string.h>

enum { MAX_LINE_BYTES = 1024, MAX_PAYLOAD_BYTES = 256 };

static size_t count_values(const cJSON *json, size_t depth, const cg_scan *scan)
{
    REQUIRE(depth <= scan->max_depth);
    size_t count = 1;
    for (const cJSON *item = json->child; item; item = item->next)
        count += count_values(item, depth + 1, scan);
    return count;
}

static void check_scan(const cg_message *message)
{
    cg_error error;
    cJSON *json = NULL;
    if (cg_message_parse(message, &json, &error) == CG_OK)
        REQUIRE(count_values(json, 0, &message->scan) <= message->scan.elements + 1);
    cJSON_Delete(json);
}

static void record(cg_bytes *transcript, const cg_message *message)
{
    cg_bytes_append(transcript, message->text, message->text_size + 1);
    cg_bytes_append(transcript, message->payload.data, message->payload.size);
    cg_bytes_append(transcript, message->scan.values, sizeof message->scan.values);
    cg_bytes_append(transcript, &message->scan.elements, sizeof message->scan.elements);
}

// Takes the message. `fault` is why the framing broke on it, or NULL.
static void answer(cg_message *message, const cg_error *fault)
{
    cg_request request;
    cg_request_init(&request, message, &rig_peer);
    if (fault)
        cg_request_refuse(&request, CG_RPC_REQUEST, fault, NULL);
    else if (cg_request_authenticate(&request, "sesame"))
        REQUIRE(strstr(request.message.text, "sesame") || strchr(request.message.text, '\\'));
    cg_request_free(&request);
}

static cg_status take_messages(cg_framer *framer, cg_bytes *transcript)
{
    cg_error error;
    cg_message message;
    while (cg_framer_next(framer, &message, &error) == CG_OK) {
        if (!message.text)
            return CG_OK;
        record(transcript, &message);
        check_scan(&message);
        answer(&message, NULL);
    }
    answer(&framer->partial, &error);
    return error.status;
}

static cg_bytes read_stream(const uint8_t *data, size_t size, size_t read_bytes)
{
    cg_framer framer = {.max_line_bytes = MAX_LINE_BYTES, .max_payload_bytes = MAX_PAYLOAD_BYTES};
    cg_bytes transcript = {0};
    cg_status status = CG_OK;
    for (size_t sent = 0, count = 0; sent < size && status == CG_OK; sent += count) {
        char *space = cg_framer_space(&framer, &count);
        REQUIRE(space && count > 0);
        count = count < read_bytes ? count : read_bytes;
        count = count < size - sent ? count : size - sent;
        memcpy(space, data + sent, count);
        cg_framer_advance(&framer, count);
        REQUIRE(cg_framer_pending(&framer) <= sent + count);
        status = take_messages(&framer, &transcript);
    }
    if (status == CG_OK) {
        cg_framer_end(&framer);
        status = take_messages(&framer, &transcript);
    }
    cg_bytes_append(&transcript, &status, sizeof status);
    cg_framer_free(&framer);
    return transcript;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cg_bytes whole = read_stream(data, size, SIZE_MAX), cut = read_stream(data, size, 1 + size % 23);
    REQUIRE(whole.size == cut.size && memcmp(whole.data, cut.data, whole.size) == 0);
    cg_bytes_free(&whole);
    cg_bytes_free(&cut);
    return 0;
}
