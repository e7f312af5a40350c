// The constants of the protocol that both ends share. docs/protocol.md describes it.
//
// Over TCP the first request must be {"jsonrpc":"2.0","id":0,"method":"auth","params":{"token":"..."}}.
// A `progress` notification has the params {id, done, total}; a `chunk` has {id, first, ...}.
#pragma once

#define CG_VERSION "0.1.0"
#define CG_SHUTDOWN_REASON "the daemon is shutting down" // the message with which it cancels jobs
enum { CG_PROTOCOL = 1 };

typedef enum cg_rpc_code {
    CG_RPC_PARSE = -32700,
    CG_RPC_REQUEST = -32600,
    CG_RPC_METHOD = -32601,
    CG_RPC_INPUT = -32602, // with data.field or data.line, and data.errors [{line, message}] if there are several
    CG_RPC_SYSTEM = -32603,
    CG_RPC_LIMIT = -32001,
    CG_RPC_UNAVAILABLE = -32002,
    CG_RPC_CANCELLED = -32003,
    CG_RPC_MEMORY = -32004,
    CG_RPC_DEVICE = -32005,
    CG_RPC_UNAUTHORISED = -32006,
} cg_rpc_code;
