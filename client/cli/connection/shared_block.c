#include "client/cli/connection/shared_block.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

static const size_t block_bytes = (size_t)4 << 30;

static bool is_unlimited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

static void give_back(cg_lender *lender)
{
    cg_client_block_release((cg_client_block *)lender);
}

cg_client_block *cg_client_block_create(int number)
{
    cg_client_block *block = is_unlimited(RLIMIT_AS) && is_unlimited(RLIMIT_FSIZE) ? malloc(sizeof *block) : NULL;
    if (!block)
        return NULL;
    const int descriptor = memfd_create("cgctl", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    *block = (cg_client_block){{give_back}, number, descriptor, MAP_FAILED, block_bytes, 1};
    if (descriptor >= 0 && ftruncate(descriptor, (off_t)block_bytes) == 0 &&
        fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK) == 0)
        block->data = mmap(NULL, block_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (block->data != MAP_FAILED)
        return block;
    cg_client_block_release(block);
    return NULL;
}

void cg_client_block_release(cg_client_block *block)
{
    if (!block || --block->holder_count > 0)
        return;
    if (block->data != MAP_FAILED)
        munmap(block->data, block->size_bytes);
    if (block->descriptor >= 0)
        close(block->descriptor);
    free(block);
}

bool cg_client_block_send(const cg_client_block *block, int socket)
{
    char line[128];
    const int size = snprintf(
        line, sizeof line, "{\"jsonrpc\":\"2.0\",\"id\":0,\"method\":\"memory.attach\",\"params\":{\"memory\":%d}}\n",
        block->number);
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {0};
    struct iovec part = {line, (size_t)size};
    const struct msghdr header = {
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
    struct cmsghdr *rights = (struct cmsghdr *)control;
    rights->cmsg_len = CMSG_LEN(sizeof(int));
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(rights), &block->descriptor, sizeof(int));
    return sendmsg(socket, &header, MSG_NOSIGNAL) == size;
}

// A write fills fresh pages sooner than faulting them in would.
bool cg_client_block_put(const cg_client_block *block, const void *payload, size_t size_bytes)
{
    size_t done = 0;
    for (ssize_t count = 0; done < size_bytes && size_bytes <= block->size_bytes; done += (size_t)count)
        if ((count = pwrite(block->descriptor, (const char *)payload + done, size_bytes - done, (off_t)done)) <= 0)
            break;
    return done == size_bytes;
}

// The member is the line's last. It becomes "bytes", since a shard keeps the line with its payload.
bool cg_client_block_adopt(cg_client_block *block, cg_message *message)
{
    static const char key[] = ",\"shared_bytes\":";
    const size_t dropped = strlen("shared_");
    char *member = strrchr(message->text, ','), *end = NULL;
    if (!member || strncmp(member, key, strlen(key)) != 0 || message->payload.data)
        return true;
    const size_t size_bytes = strtoull(member + strlen(key), &end, 10);
    if (strcmp(end, "}") != 0 || size_bytes > block->size_bytes)
        return false;
    memmove(member + 2, member + 2 + dropped, strlen(member + 2 + dropped) + 1);
    message->text_size -= dropped;
    message->payload = (cg_payload){block->data, size_bytes};
    message->lender = &block->lender;
    block->holder_count++;
    return true;
}
