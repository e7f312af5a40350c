// Memory that cgctl shares with a daemon on a Unix socket, for the payloads of requests or of replies.
#pragma once
#include "proto/frame.h"

typedef struct cg_client_block {
    cg_lender lender; // first, so that the two convert
    int number, descriptor;
    char *data;
    size_t size_bytes; // of addresses: only the pages that are touched take memory
    int holder_count;  // the connection, and a message whose payload lies here
} cg_client_block;

cg_client_block *cg_client_block_create(int number);  // NULL if the system allows none
void cg_client_block_release(cg_client_block *block); // accepts NULL

// Sends `memory.attach` with the id 0. Returns whether the socket took it.
bool cg_client_block_send(const cg_client_block *block, int socket);

bool cg_client_block_put(const cg_client_block *block, const void *payload, size_t size_bytes);

// If the message's payload lies in the block, makes it a message like any other, which holds the block until it is
// freed. Returns false if it names more than the block has.
bool cg_client_block_adopt(cg_client_block *block, cg_message *message);
