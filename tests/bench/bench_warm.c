// Cold against warm for one small job: a 10 x 10 five-point Laplacian to 1e-8, with b and x in binary.
#include "base/clock.h"
#include "client/cli/output/summary.h"
#include "tests/bench/harness.h"

#include <math.h>
#include <stdlib.h>

enum { SIDE = 10, N = SIDE * SIDE, COLD_REPEATS = 3, WARM_REPEATS = 500 };

static void write_laplacian(cg_writer *params)
{
    int32_t indptr[N + 1] = {0}, indices[5 * N];
    double data[5 * N];
    size_t count = 0;
    for (int row = 0; row < N; row++) {
        for (int column = 0; column < N; column++) {
            int steps = abs(row / SIDE - column / SIDE) + abs(row % SIDE - column % SIDE);
            if (steps > 1)
                continue;
            indices[count] = column;
            data[count++] = steps == 0 ? 4 : -1;
        }
        indptr[row + 1] = (int32_t)count;
    }
    cg_write_object(params, "matrix");
    cg_write_int(params, "n", N);
    cg_write_array(params, "indptr", CG_I32, indptr, (cg_shape){1, {N + 1}});
    cg_write_array(params, "indices", CG_I32, indices, (cg_shape){1, {count}});
    cg_write_doubles(params, "data", data, count);
    cg_write_end(params);
}

typedef struct session {
    bench_daemon daemon;
    const char *backend;
    char handle[64];
    double b[N];
    double iterations;
} session;

static void start(session *s)
{
    bench_daemon_start(&s->daemon, NULL);
    write_laplacian(cg_client_begin_request(&s->daemon.client, "matrix.load"));
    cg_reply reply = bench_call(&s->daemon, NULL);
    snprintf(s->handle, sizeof s->handle, "%s", cg_member_string(reply.json, "handle"));
    cg_reply_release(&reply);
}

static void solve(session *s)
{
    cg_writer *params = cg_client_begin_request(&s->daemon.client, "matrix.solve");
    cg_write_object(params, "matrix");
    cg_write_string(params, "handle", s->handle);
    cg_write_end(params);
    cg_write_doubles(params, "b", s->b, N);
    cg_write_string(params, "backend", s->backend);
    cg_write_bool(params, "binary", true);
    cg_reply reply = bench_call(&s->daemon, NULL);
    if (!(cg_member_number(reply.json, "residual") <= 1e-8))
        bench_die("the residual on %s is above 1e-8", s->backend);
    s->iterations = cg_member_number(cJSON_GetObjectItemCaseSensitive(reply.json, "iterations"), "count");
    cg_reply_release(&reply);
}

// From starting the process to holding the answer.
static double cold_us(session *s)
{
    double samples[COLD_REPEATS];
    for (int i = 0; i < COLD_REPEATS; i++) {
        double start_us = cg_clock_us();
        start(s);
        solve(s);
        samples[i] = cg_clock_us() - start_us;
        bench_daemon_stop(&s->daemon);
    }
    return bench_median(samples, COLD_REPEATS);
}

static double warm_us(session *s, size_t repeats)
{
    double samples[WARM_REPEATS];
    solve(s);
    for (size_t i = 0; i < repeats; i++) {
        double start_us = cg_clock_us();
        solve(s);
        samples[i] = cg_clock_us() - start_us;
    }
    return bench_median(samples, repeats);
}

static bool has_device(session *s)
{
    cg_client_begin_request(&s->daemon.client, "info");
    cg_reply reply = bench_call(&s->daemon, NULL);
    bool found = *cg_member_string(cJSON_GetObjectItemCaseSensitive(reply.json, "device"), "name") != '\0';
    cg_reply_release(&reply);
    return found;
}

static void print_warm(const session *s, double round_trip_us)
{
    printf("Warm round trip on %s, %.0f iterations    %s\n", s->backend, s->iterations,
           cg_elapsed_text(round_trip_us).text);
}

int main(void)
{
    static session s = {.backend = "cpu"};
    for (int i = 0; i < N; i++)
        s.b[i] = sin(1.0 + i * i); // with no symmetry to shorten the solve
    start(&s);
    bool real = bench_print_hardware(&s.daemon), usable = has_device(&s);
    double cpu_us = warm_us(&s, WARM_REPEATS), gpu_us = 0;
    print_warm(&s, cpu_us);
    if (usable) {
        s.backend = "gpu";
        gpu_us = warm_us(&s, real ? WARM_REPEATS : 20);
        print_warm(&s, gpu_us);
    }
    bench_daemon_stop(&s.daemon);

    // A cold job on the CPU does not wait for the context, so it has little to save.
    s.backend = "cpu";
    bench_print_ratio("On cpu, against a new process", cpu_us, "cold", cold_us(&s));
    if (!usable)
        return 0;
    s.backend = "gpu";
    bench_print_ratio("On gpu, shaders from the driver's cache", gpu_us, "cold", cold_us(&s));
    setenv("__GL_SHADER_DISK_CACHE", "0", true);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
    bench_print_ratio("On gpu, shaders compiled", gpu_us, "cold", cold_us(&s));
    return 0;
}
