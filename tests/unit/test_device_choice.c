// Which GPU is taken from a list that stands in for a machine's, and what `auto` makes of its speeds.
#include "gpu/choice.h"
#include "gpu/speed_file.h"
#include "tests/support/support.h"
#include "tests/unit/matrix_rig.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

typedef struct card {
    cg_listed_device listed;
    cg_inspection seen;
    bool was_inspected;
} card;

#define NVIDIA(cuda_index, uuid) ((card){{CG_FAMILY_NVIDIA, cuda_index}, {"NVIDIA H100", uuid, "", 0, 0, 0}, false})
#define OTHER(name, emulates, mib) \
    ((card){{CG_FAMILY_OTHER, -1}, {name, "", "", 0, emulates, (size_t)(mib) << 20}, false})
#define SOFTWARE ((card){{CG_FAMILY_SOFTWARE, -1}, {"llvmpipe", "", "", true, 0, 0}, false})
#define IRIS OTHER("Mesa Intel(R) Xe Graphics (TGL GT2)", false, 0)

static void inspect(void *context, int index, cg_inspection *out)
{
    card *cards = context;
    cards[index].was_inspected = true;
    *out = cards[index].seen;
}

static cg_device_search search;

static int choose(card *cards, int count, const char *wanted, const char *visible)
{
    search = (cg_device_search){wanted, visible, count, .inspect = inspect, .context = cards};
    for (int i = 0; i < count; i++)
        search.devices[i] = cards[i].listed;
    return cg_device_choose(&search);
}

Test(device_choice, a_gpu_that_emulates_doubles_is_passed_over_unless_it_is_named)
{
    card cards[] = {IRIS, OTHER("AMD JUNIPER", true, 1024), SOFTWARE};
    cr_expect_eq(choose(cards, 3, NULL, NULL), 2);
    test_expect_contains(search.passed_over, "(TGL GT2) only emulates double precision; 1: AMD JUNIPER only emulates");
    cr_expect_eq(choose(cards, 2, NULL, NULL), -1);
    cr_expect_eq(choose(cards, 3, "xe graphics", NULL), 0);
    cr_expect_eq(choose(cards, 3, "1", NULL), 1);
}

Test(device_choice, a_discrete_card_of_any_make_comes_before_an_integrated_one)
{
    card cards[] = {SOFTWARE, OTHER("AMD Radeon Graphics (renoir)", false, 512), OTHER("AMD RX 6800", false, 16384),
                    NVIDIA(0, "GPU-aa")};
    cr_expect_eq(choose(cards, 2, NULL, NULL), 1);
    cr_expect_eq(choose(cards, 3, NULL, NULL), 2);
    cr_expect_eq(choose(cards, 4, NULL, NULL), 3);
    cr_expect_eq(choose(cards, 4, NULL, ""), 2);
}

Test(device_choice, visible_cards_go_by_cudas_numbers_and_others_are_left_alone)
{
    card cards[] = {NVIDIA(2, "GPU-aa"), NVIDIA(0, "GPU-bb"), NVIDIA(1, "GPU-cc"), SOFTWARE};
    cr_expect_eq(choose(cards, 4, NULL, "1"), 2);
    cr_expect(!cards[0].was_inspected && !cards[1].was_inspected);
    cr_expect_eq(choose(cards, 4, NULL, "0,2"), 1);
    cr_expect_eq(choose(cards, 4, NULL, "7,1,2"), 2);
    cr_expect_eq(choose(cards, 4, NULL, "GPU-cc"), 2);
    cr_expect_eq(choose(cards, 4, "GPU-aa", "0"), -1);
}

Test(device_choice, without_cudas_numbers_only_a_lone_card_is_taken_by_number)
{
    card cards[] = {NVIDIA(-1, "GPU-aa"), NVIDIA(-1, "GPU-bb")};
    cr_expect_eq(choose(cards, 1, NULL, "0"), 0);
    cr_expect_eq(choose(cards, 2, NULL, "0"), -1);
    test_expect_contains(search.passed_over, "must give its UUID");
    cr_expect_eq(choose(cards, 2, NULL, "GPU-bb"), 1);
}

// The least size, among the powers of two, at which the GPU pays; infinite if it never does.
static double threshold(const cg_speeds *speeds, cg_work_kind kind)
{
    for (int power = 0; power < 30; power++)
        if (cg_gpu_pays(speeds, kind, ldexp(1, power)))
            return ldexp(1, power);
    return INFINITY;
}

Test(device_choice, every_threshold_of_auto_rises_on_a_weaker_card)
{
    const cg_speeds consumer = {300e3, 200e3, 6e3, 12, 90};
    for (cg_work_kind kind = 0; kind < CG_WORK_KINDS; kind++) {
        const double strong = threshold(&rig_strong_card, kind);
        cr_expect(strong >= 2048 && strong <= 65536, "kind %d pays from %g", kind, strong);
        cr_expect_gt(threshold(&consumer, kind), strong, "kind %d", kind);
        cr_expect(isfinite(threshold(&consumer, kind)), "kind %d", kind);
        cr_expect_gt(threshold(&rig_weak_card, kind), threshold(&consumer, kind), "kind %d", kind);
        cr_expect(isinf(threshold(&(cg_speeds){0}, kind)), "kind %d", kind);
    }
}

Test(device_choice, speeds_are_kept_for_each_device_and_a_damaged_file_is_not_used)
{
    unsetenv("CACHE_DIRECTORY");
    setenv("XDG_CACHE_HOME", test_path("new/cache"), true);
    char path[PATH_MAX], other[PATH_MAX];
    cr_assert(cg_speed_file_path("one", path, sizeof path) && cg_speed_file_path("two", other, sizeof other));
    cg_speed_file_write(path, &rig_weak_card);
    cg_speeds read;
    cr_expect_not(cg_speed_file_read(other, &read));
    cr_assert(cg_speed_file_read(path, &read));
    cr_expect(read.memory_bytes_per_us == rig_weak_card.memory_bytes_per_us &&
              read.round_trip_us == rig_weak_card.round_trip_us);
    test_run("truncate", "--size=-2", path);
    cr_expect_not(cg_speed_file_read(path, &read));
}

typedef struct timed_kernel {
    cg_buffer *buffer;
    double elapsed_us, kept_us;
} timed_kernel;

static cg_status time_a_kernel(cg_gl *gl, void *context, cg_error *err)
{
    timed_kernel *timed = context;
    CG_TRY(cg_gl_acquire(gl, 1 << 24, &timed->buffer, err));
    cg_buffer *buffer = timed->buffer;
    const int before = cg_gl_stamp(gl);
    cg_gl_zero(gl, buffer, 0, 1 << 24);
    const int after = cg_gl_stamp(gl);
    uint64_t kept_ns[2];
    cg_gl_keep_stamp(gl, before, buffer, 0);
    cg_gl_keep_stamp(gl, after, buffer, sizeof *kept_ns);
    cg_gl_download(gl, buffer, 0, kept_ns, sizeof kept_ns);
    timed->elapsed_us = cg_gl_elapsed_us(gl, before, after);
    timed->kept_us = (double)(kept_ns[1] - kept_ns[0]) / 1e3;
    return CG_OK;
}

Test(device_choice, the_hosts_clock_stands_in_for_a_coarse_one)
{
    cg_gpu *gpu = rig_gpu_with(&(cg_gpu_options){.uses_host_clock = true});
    timed_kernel timed = {0};
    cr_assert_eq(cg_gpu_run(gpu, time_a_kernel, &timed, &(cg_error){0}), CG_OK);
    cg_gpu_release(gpu, timed.buffer);
    cr_expect_gt(timed.elapsed_us, 0);
    cr_expect_eq(timed.kept_us, timed.elapsed_us);
}
