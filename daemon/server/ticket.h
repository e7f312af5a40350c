// A request on its way through the queue.
#pragma once
#include "server/state.h"

struct cg_ticket {
    cg_request request; // first, so that the two convert
    cg_connection *connection;
    TAILQ_ENTRY(cg_ticket) link;
    uint64_t number; // as `status` and the log show it
    size_t size_bytes;
    cg_work work;
    bool on_worker;

    // Under the server's mail lock.
    TAILQ_ENTRY(cg_ticket) mail_link;
    bool mailed, finished;
};

bool cg_ticket_stop(cg_ticket *ticket, const char *reason); // false if it was answered; frees one that was waiting

// job_list.c: jobs as their users and the administrator see them.
void cg_job_list_write(cg_request *request, cg_writer *writer);
cg_status cg_job_list_cancel(cg_request *request, uint64_t number, bool *found, cg_error *err);
void cg_job_list_log(const cg_ticket *ticket); // once it has been answered; from any thread
