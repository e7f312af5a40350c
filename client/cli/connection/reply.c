#include "client/cli/connection/reply.h"

#include <string.h>

static const char *skip_string(const char *quote)
{
    const char *at = quote + 1;
    while (*at != '"')
        at += *at == '\\' ? 2 : 1;
    return at + 1;
}

// The comma, colon or closing brace after the key or value that starts at `at`, in JSON known to be valid.
static const char *skip_item(const char *at)
{
    for (int depth = 0;;) {
        at += strcspn(at, depth == 0 ? "\"{}[],:" : "\"{}[]");
        if (*at == '"') {
            at = skip_string(at);
        } else if (*at == '{' || *at == '[') {
            depth++, at++;
        } else if (depth > 0) {
            depth--, at++;
        } else {
            return at;
        }
    }
}

// cJSON would change the last bit of some numbers in printing them, so the member's own text is kept.
static void find_text(cg_reply *reply)
{
    const char *at = strchr(reply->message.text, '{');
    for (const cJSON *member = reply->root->child; member != reply->json; member = member->next)
        at = skip_item(skip_item(at + 1) + 1);
    reply->text = skip_item(at + 1) + 1;
    reply->text_size = (size_t)(skip_item(reply->text) - reply->text);
}

cg_status cg_reply_parse(cg_reply *reply, cg_error *err)
{
    if (cg_message_parse(&reply->message, &reply->root, err) == CG_ERR_MEMORY)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the daemon's reply");
    if (!cJSON_IsObject(reply->root))
        return cg_fail(err, CG_ERR_SYSTEM, "the answer is not from cgd: %.60s", reply->message.text);
    reply->payload = reply->message.payload;
    reply->json = cJSON_GetObjectItemCaseSensitive(reply->root, "result");
    if (!reply->json)
        reply->json = cJSON_GetObjectItemCaseSensitive(reply->root, "params");
    if (reply->json)
        find_text(reply);
    else if (!cJSON_HasObjectItem(reply->root, "error"))
        return cg_fail(err, CG_ERR_SYSTEM, "the answer is not from cgd: %.60s", reply->message.text);
    return CG_OK;
}

void cg_reply_release(cg_reply *reply)
{
    cJSON_Delete(reply->root);
    cg_message_free(&reply->message);
    *reply = (cg_reply){0};
}
