#include "client/formats/shard/shard.h"

#include "client/cli/json.h"
#include "client/cli/output/failure.h"
#include "client/cli/output/heading.h"
#include "client/formats/input/scenarios/scenario_file.h"
#include "proto/rpc.h"
#include "proto/shard.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

const cg_option cg_shard_options[] = {
    {"shard", CG_OPTION_TEXT, "I/N", "do part I of N, from 1, into --output FILE.shard, for cgctl merge", NULL},
    {0},
};

static cg_status read_place(cg_shard_writer *shard, const char *text, cg_error *err)
{
    char *end = NULL;
    const long index = strtol(text, &end, 10), count = *end == '/' ? strtol(end + 1, &end, 10) : 0;
    if (*end || index < 1 || index > count || count > CG_MAX_SHARDS)
        return cg_fail(err, CG_ERR_INPUT, "--shard takes I/N with I from 1 to N, such as 3/8, not '%s'", text);
    shard->index = (int)index;
    shard->count = (int)count;
    return CG_OK;
}

static cg_status check_options(const cg_arguments *arguments, cg_error *err)
{
    const char *backend = cg_option_text(arguments, "backend");
    if (!backend || strcmp(backend, "auto") == 0)
        return cg_fail(err, CG_ERR_INPUT, "--shard needs --backend cpu or gpu, so that every shard gets the same");
    if (cg_option_given(arguments, "crs"))
        return cg_fail(err, CG_ERR_INPUT, "a shard is no map: give --crs to cgctl merge");
    bool has_only_shards = cg_option_given(arguments, "output");
    for (size_t i = 0; cg_output_path(arguments, i); i++)
        has_only_shards = has_only_shards && cg_path_has_extension(cg_output_path(arguments, i), ".shard");
    if (!has_only_shards)
        return cg_fail(err, CG_ERR_INPUT, "--shard needs --output FILE.shard; cgctl merge writes the other formats");
    return CG_OK;
}

// By content, since a file may have another path on another machine.
static cg_status write_file_mark(cg_writer *note, const char *key, const char *path, cg_error *err)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return cg_fail(err, CG_ERR_INPUT, "--shard reads its inputs twice, so '%s' must be an ordinary file", path);
    FILE *file = fopen(path, "rb");
    if (!file)
        return cg_fail_path(err, "read", path);
    unsigned char block[1 << 16];
    uLong checksum = 0;
    size_t size_bytes = 0;
    while (!feof(file) && !ferror(file)) {
        const size_t count = fread(block, 1, sizeof block, file);
        checksum = crc32_z(checksum, block, count);
        size_bytes += count;
    }
    const cg_status outcome = ferror(file) ? cg_fail_path(err, "read", path) : CG_OK;
    fclose(file);
    char mark[64];
    snprintf(mark, sizeof mark, "%zu bytes with CRC %08lx", size_bytes, checksum);
    cg_write_string(note, key, mark);
    return outcome;
}

static bool changes_results(const char *option)
{
    static const char *const others[] = {"shard", "output", "json", "timings", "socket", "token-file"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (strcmp(option, others[i]) == 0)
            return false;
    return true;
}

static cg_status write_option_mark(cg_writer *note, const cg_given_option *given, cg_error *err)
{
    const cg_option *option = given->option;
    char key[64], number[32];
    struct stat status;
    snprintf(key, sizeof key, "--%s", option->name);
    if (cg_option_takes_text(option) && strstr(option->value, "FILE") &&
        (strcmp(given->text, "-") == 0 || stat(given->text, &status) == 0))
        return write_file_mark(note, key, given->text, err);
    snprintf(number, sizeof number, "%.17g", given->number);
    const bool is_text = cg_option_takes_text(option) || option->kind == CG_OPTION_CHOICE;
    cg_write_string(note, key, option->kind == CG_OPTION_FLAG ? "given" : is_text ? given->text : number);
    return CG_OK;
}

// All that must be the same in every shard, under the names that a mismatch is reported by.
static cg_status write_job(cg_writer *note, const cg_arguments *arguments, const char *command, cg_error *err)
{
    cg_write_object(note, "job");
    cg_write_string(note, "version", CG_VERSION);
    cg_write_string(note, "command", command);
    for (size_t i = 0; i < arguments->operand_count; i++)
        CG_TRY(write_file_mark(note, i == 0 ? "network" : "scenarios", arguments->operands[i], err));
    for (size_t i = 0; i < arguments->given_count; i++)
        if (changes_results(arguments->given[i].option->name))
            CG_TRY(write_option_mark(note, &arguments->given[i], err));
    cg_write_end(note);
    return CG_OK;
}

static cg_status name_scenario(cg_writer *note, cg_client *client, cg_error *err)
{
    cJSON *scenario = NULL, *heading = cJSON_CreateObject();
    cg_status status = heading ? cg_scenario_option_read(client, &scenario)
                               : cg_fail(err, CG_ERR_MEMORY, "no memory to write the shard");
    if (status == CG_OK)
        status = cg_heading_add(heading, &client->arguments, scenario, err);
    cg_heading_write(note, heading);
    if (scenario)
        cg_write_json(note, "scenario_changes", scenario, (cg_payload){0});
    cJSON_Delete(heading);
    cJSON_Delete(scenario);
    return status;
}

cg_status cg_shard_open(cg_shard_writer *shard, cg_client *client, const char *command, const char *title,
                        cg_error *err)
{
    const cg_arguments *arguments = &client->arguments;
    const char *output = cg_option_text(arguments, "output");
    if (!cg_option_given(arguments, "shard"))
        return output && cg_path_has_extension(output, ".shard")
                   ? cg_fail(err, CG_ERR_INPUT, "--output %s needs --shard I/N", output)
                   : CG_OK;
    CG_TRY(read_place(shard, cg_option_text(arguments, "shard"), err));
    CG_TRY(check_options(arguments, err));
    CG_TRY(cg_output_add_given(&shard->output, arguments, err));
    cg_writer note = {0};
    cg_shard_begin_note(&note, "shard");
    cg_write_int(&note, "index", shard->index);
    cg_write_int(&note, "count", shard->count);
    cg_write_string(&note, "title", title);
    cg_write_string(&note, "source", arguments->operands[0]);
    cg_status status = write_job(&note, arguments, command, err);
    if (status == CG_OK)
        status = name_scenario(&note, client, err);
    if (status == CG_OK)
        status = cg_shard_add_note(shard, &note, err);
    cg_writer_free(&note);
    return status;
}

unsigned long cg_shard_checksum(unsigned long checksum, const char *line, size_t line_size, cg_payload payload)
{
    checksum = crc32_z(checksum, (const Bytef *)line, line_size);
    return payload.size > 0 ? crc32_z(checksum, (const Bytef *)payload.data, payload.size) : checksum;
}

static cg_status add_message(cg_shard_writer *shard, const char *line, size_t line_size, cg_payload payload,
                             cg_error *err)
{
    shard->checksum = cg_shard_checksum(shard->checksum, line, line_size, payload);
    CG_FOR_EACH_OUTPUT (file, &shard->output) {
        fwrite(line, 1, line_size, file->stream);
        fputc('\n', file->stream);
        if (payload.size > 0)
            fwrite(payload.data, 1, payload.size, file->stream);
    }
    return cg_output_check(&shard->output, err);
}

cg_status cg_shard_add_reply(cg_shard_writer *shard, const cg_reply *reply, cg_error *err)
{
    return add_message(shard, reply->message.text, reply->message.text_size, reply->payload, err);
}

void cg_shard_begin_note(cg_writer *note, const char *method)
{
    cg_write_object(note, NULL);
    cg_write_string(note, "method", method);
    cg_write_object(note, "params");
}

cg_status cg_shard_add_note(cg_shard_writer *shard, cg_writer *note, cg_error *err)
{
    cg_write_finish(note);
    const cg_payload payload = {note->payload.data, note->payload.size};
    const cg_status status = cg_writer_status(note) == CG_OK
                                 ? add_message(shard, note->text.data, note->text.size - 1, payload, err)
                                 : cg_fail(err, CG_ERR_MEMORY, "no memory to write the shard");
    cg_writer_free(note);
    return status;
}

cg_status cg_shard_commit(cg_shard_writer *shard, cg_error *err)
{
    cg_writer note = {0};
    cg_shard_begin_note(&note, "end");
    cg_write_int(&note, "checksum", (int64_t)shard->checksum);
    CG_TRY(cg_shard_add_note(shard, &note, err));
    return cg_output_commit(&shard->output, err);
}
