// Which hardware the daemon takes, why it finds none, and how it shares what it has.
#include "base/allowance.h"
#include "gpu/choice.h"
#include "gpu/diagnosis.h"
#include "gpu/turns.h"
#include "tests/support/support.h"

#include <stdlib.h>

static const char uuid[] = "GPU-1a2b3c4d-0000-1111-2222-333344445555";

static void put(const char *path, const char *text)
{
    test_run("sh", "-c", "mkdir -p \"${0%/*}\"; printf %s \"$1\" >\"$0\"", test_path(path), text);
}

Test(neighbour, visible_devices_are_read_as_cuda_reads_them)
{
    const struct {
        const char *list;
        int place; // of card 1
    } cases[] = {{NULL, 0},           {"", -1},          {"1", 0},       {"0", -1},       {"2, 1", 1},
                 {"-1", -1},          {"10", -1},        {"0,-1,1", -1}, {"GPU-1a2b", 0}, {"GPU-ffff", -1},
                 {"0,GPU-1A2B3C", 1}, {"NoDevFiles", -1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_expect_eq(cg_visible_place(cases[i].list, 1, uuid), cases[i].place, "case %zu", i);
}

Test(neighbour, a_device_is_named_by_uuid_index_or_name)
{
    const char *const right[] = {uuid, "GPU-1a2b", uuid + 4, "3", "4090", "geforce"}, *const wrong[] = {"GPU-2", "0",
                                                                                                        "40", "H100"};
    for (size_t i = 0; i < sizeof right / sizeof *right; i++)
        cr_expect(cg_is_wanted(right[i], 3, uuid, "GeForce RTX 4090"), "%s", right[i]);
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        cr_expect_not(cg_is_wanted(wrong[i], 3, uuid, "GeForce RTX 4090"), "%s", wrong[i]);
}

Test(neighbour, the_tightest_control_group_above_the_process_counts)
{
    put("two/proc/self/cgroup", "0::/slurm/job7\n");
    put("two/sys/fs/cgroup/slurm/job7/cpu.max", "max 100000\n");
    put("two/sys/fs/cgroup/slurm/cpu.max", "50000 100000\n");
    put("two/sys/fs/cgroup/slurm/job7/memory.max", "1048576\n");
    put("two/sys/fs/cgroup/memory.max", "max\n");
    cr_expect_eq(cg_allowed_cores(test_path("two")), 1);
    cr_expect_eq(cg_allowed_memory_bytes(test_path("two")), 1048576);

    put("one/proc/self/cgroup", "4:memory:/\n3:cpu,cpuacct:/job\n");
    put("one/sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
    put("one/sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "-1\n");
    cr_expect_eq(cg_allowed_cores(test_path("one")), cg_allowed_cores(test_path("none")));
    put("one/sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "100000\n");
    cr_expect_eq(cg_allowed_cores(test_path("one")), 1);
}

static void collect(void *context, const char *problem, const char *advice)
{
    const char **text = context;
    *text = test_format("%s%s: %s\n", *text, problem, advice);
}

static const char *diagnosis_after(const char *refusals)
{
    const char *text = "";
    cg_gpu_diagnose(test_path("root"), refusals, collect, (void *)&text);
    return text;
}

Test(neighbour, the_diagnosis_follows_a_machine_as_its_driver_is_installed)
{
    unsetenv("__EGL_VENDOR_LIBRARY_FILENAMES");
    test_expect_contains(diagnosis_after(""), "shows no GPU");
    put("root/sys/bus/pci/devices/0/class", "0x030200\n");
    put("root/sys/bus/pci/devices/0/vendor", "0x10de\n");
    test_expect_contains(diagnosis_after(""), "module is not loaded");
    put("root/proc/driver/nvidia/version", "580");
    test_expect_contains(diagnosis_after(""), "sees no /dev/nvidiactl");
    put("root/dev/nvidiactl", "");
    put("root/dev/nvidia0", "");
    test_expect_contains(diagnosis_after(""), "NVIDIA_DRIVER_CAPABILITIES");
    put("root/usr/share/glvnd/egl_vendor.d/10_nvidia.json", "{}");
    cr_expect_str_empty(diagnosis_after(""));
}

Test(neighbour, the_diagnosis_knows_an_old_mesa_and_wsl)
{
    const char *old = "0: D3D12 (NVIDIA GeForce RTX 3060) " CG_OLD_OPENGL " 4.2 (Core Profile) Mesa 23.2.1";
    test_expect_contains(diagnosis_after(old), "Mesa 23.2.1: cgd needs OpenGL 4.5: install a newer Mesa");
    put("root/dev/dxg", "");
    test_expect_contains(diagnosis_after(old), "from version 24");
    test_expect_contains(diagnosis_after(""), "d3d12 driver, which is not installed");
    put("root/usr/lib/x86_64-linux-gnu/dri/d3d12_dri.so", "");
    test_expect_contains(diagnosis_after(""), "GALLIUM_DRIVER=d3d12");
}

Test(neighbour, gpu_time_goes_evenly_to_users_and_then_to_their_jobs)
{
    enum { JOBS = 5, ROUNDS = 1000 };
    cg_turns turns = {.lock = PTHREAD_MUTEX_INITIALIZER};
    TAILQ_INIT(&turns.waiting);
    cg_party greedy = {0}, modest = {0};
    cg_share shares[JOBS];
    cg_turn all[JOBS];
    for (int i = 0; i < JOBS; i++) {
        shares[i] = (cg_share){.party = i == 0 ? &modest : &greedy};
        all[i] = (cg_turn){.share = &shares[i]};
        cg_turns_add(&turns, &all[i]);
    }
    int counts[JOBS] = {0};
    bool changes_job = false;
    for (int round = 0; round < ROUNDS; round++) {
        cg_turn *turn = cg_turns_take(&turns, &changes_job);
        cg_turns_begin(&turns, turn->share);
        cg_turns_charge(&turns, turn == all ? 1000 : 4000);
        counts[turn - all]++;
        cg_turns_add(&turns, turn);
    }
    cr_expect_leq(abs(counts[0] - 800), 4);
    for (int i = 1; i < JOBS; i++)
        cr_expect_leq(abs(counts[i] - 50), 1);

    cg_turn newcomer = {.share = &(cg_share){.party = &(cg_party){0}}};
    cg_turns_add(&turns, &newcomer);
    cr_expect_eq(cg_turns_take(&turns, &changes_job), &newcomer);
}
