#include "rpc/request.h"

#include <string.h>

// Takes a time that depends only on the length of what was offered.
static bool is_token(const char *offered, const char *token)
{
    size_t size = strlen(offered);
    size_t token_size = strlen(token);
    volatile unsigned difference = size != token_size;
    for (size_t i = 0; i < size; i++)
        difference |= (unsigned char)(offered[i] ^ token[i % token_size]);
    return difference == 0;
}

static cg_status check_token(const cJSON *json, const char *token, cg_error *err)
{
    const char *method = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(json, "method"));
    const cJSON *params = cJSON_GetObjectItemCaseSensitive(json, "params");
    const char *offered = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(params, "token"));
    if (!method || strcmp(method, "auth") != 0 || !offered)
        return cg_fail(err, CG_ERR_INPUT, "over TCP the first request must be `auth`, with the token in params.token");
    return is_token(offered, token) ? CG_OK : cg_fail(err, CG_ERR_INPUT, "the token is wrong");
}

bool cg_request_authenticate(cg_request *request, const char *token)
{
    cg_error error;
    cJSON *json = NULL;
    (void)cg_message_parse(&request->message, &json, &error); // its error might quote the token
    cg_status status = check_token(json, token, &error);
    cJSON_Delete(json);

    if (status != CG_OK) {
        cg_request_refuse(request, CG_RPC_UNAUTHORISED, &error, NULL);
    } else if (request->id) {
        cg_writer reply = {0};
        cg_request_begin_result(request, &reply);
        cg_write_finish(&reply);
        request->peer->send(request, &reply);
    }
    return status == CG_OK;
}
