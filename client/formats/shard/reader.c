#include "client/formats/shard/reader.h"

#include "client/cli/connection/reply.h"
#include "client/cli/output/failure.h"
#include "client/cli/output/summary.h"
#include "client/formats/shard/shard.h"

#include <string.h>
#include <sys/stat.h>

typedef struct reader {
    const char *path;
    FILE *file;
    cg_framer framer;
} reader;

cg_status cg_shard_fail_damaged(const char *path, cg_error *err)
{
    return cg_fail(err, CG_ERR_INPUT, "%s is cut short or damaged; run that shard again", path);
}

static cg_status read_message(reader *r, cg_reply *message, cg_error *err)
{
    while (cg_framer_next(&r->framer, &message->message, err) == CG_OK) {
        if (message->message.text)
            return cg_reply_parse(message, err) == CG_OK && message->json ? CG_OK : cg_shard_fail_damaged(r->path, err);
        size_t size = 0;
        char *space = cg_framer_space(&r->framer, &size);
        if (!space)
            return cg_fail(err, CG_ERR_MEMORY, "no memory to read %s", r->path);
        size = fread(space, 1, size, r->file);
        if (size == 0)
            break;
        cg_framer_advance(&r->framer, size);
    }
    return ferror(r->file) ? cg_fail_path(err, "read", r->path) : cg_shard_fail_damaged(r->path, err);
}

static cg_status open_reader(reader *r, cg_reply *heading, cg_error *err)
{
    static const char signature[] = "{\"method\":\"shard\"";
    char start[sizeof signature] = "";
    struct stat status;
    r->file = fopen(r->path, "rb");
    if (!r->file || fstat(fileno(r->file), &status) != 0)
        return cg_fail_path(err, "read", r->path);
    if (!fgets(start, sizeof start, r->file) || strcmp(start, signature) != 0 || fseek(r->file, 0, SEEK_SET) != 0)
        return cg_fail(err, CG_ERR_INPUT, "%s is not a shard, which --shard I/N --output FILE.shard writes", r->path);
    r->framer.max_payload_bytes = (size_t)status.st_size;
    return read_message(r, heading, err);
}

static void close_reader(reader *r)
{
    if (r->file)
        fclose(r->file);
    cg_framer_free(&r->framer);
}

cg_status cg_shard_read_heading(const char *path, cg_reply *heading, cg_error *err)
{
    reader r = {.path = path};
    const cg_status status = open_reader(&r, heading, err);
    close_reader(&r);
    return status;
}

static unsigned long add_checksum(unsigned long checksum, const cg_reply *message)
{
    return cg_shard_checksum(checksum, message->message.text, message->message.text_size, message->payload);
}

static cg_status visit_all(reader *r, cg_reply *message, cg_shard_visitor *visit, void *context, cg_error *err)
{
    CG_TRY(open_reader(r, message, err));
    for (unsigned long checksum = add_checksum(0, message);;) {
        cg_reply_release(message);
        CG_TRY(read_message(r, message, err));
        const char *method = cg_member_string(message->root, "method");
        if (strcmp(method, "end") == 0)
            return cg_member_number(message->json, "checksum") == (double)checksum
                       ? CG_OK
                       : cg_shard_fail_damaged(r->path, err);
        checksum = add_checksum(checksum, message);
        CG_TRY(visit(context, method, message, err));
    }
}

cg_status cg_shard_read(const char *path, cg_shard_visitor *visit, void *context, cg_error *err)
{
    reader r = {.path = path};
    cg_reply message = {0};
    const cg_status status = visit_all(&r, &message, visit, context, err);
    cg_reply_release(&message);
    close_reader(&r);
    return status;
}
