#include "client/cli/connection/connection.h"
#include "client/commands/command.h"

static cg_status run(cg_client *client)
{
    cg_write_bool(cg_client_begin_request(client, "info"), "wait", false);
    cg_reply reply;
    CG_TRY(cg_client_call(client, NULL, &reply));
    puts(client->connection->address);
    cg_reply_release(&reply);
    return CG_OK;
}

static const cg_option_group groups[] = {{"Connection", cg_connection_options}, {0}};

const cg_command cg_address_command = {
    .name = "address",
    .operands = "",
    .summary = "print the daemon's address, for other clients",
    .description = "Finds or starts a daemon as every command does, and prints its socket's path or HOST:PORT.\n",
    .groups = groups,
    .examples = "export CGD_SOCKET=$(cgctl address)\n",
    .run = run,
};
