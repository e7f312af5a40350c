// The threads that CPU solvers share. Any thread may call these, and several jobs may use the pool at once.
#pragma once
#include "base/error.h"

typedef struct cg_pool cg_pool;

// `threads` counts the caller, so 1 starts none; 0 means as many as the process may use.
cg_status cg_pool_create(int threads, cg_pool **out, cg_error *err);
void cg_pool_destroy(cg_pool *pool); // accepts NULL

int cg_pool_threads(const cg_pool *pool); // 1 for NULL

// Calls work(context, i) once for each i in [0, count) and returns when all have ended. The caller takes part, so
// this makes progress even when other jobs hold every thread; the calls must therefore not wait for each other.
// A NULL pool runs them in order on the caller.
void cg_pool_run(cg_pool *pool, int count, void (*work)(void *context, int index), void *context);
