#include "base/clock.h"
#include "rpc/cache.h"

#include <criterion/criterion.h>

static cg_cache *cache;
static cg_error error;
static int destroyed[8]; // each is a value

static void note_destroyed(void *value)
{
    ++*(int *)value;
}

static const cg_cache_kind kind = {"thing", note_destroyed};
static const cg_cache_kind other_kind = {"other", note_destroyed};

static void create_cache(void)
{
    cr_assert_eq(cg_cache_create(300, 2, &cache, &error), CG_OK);
}

static void destroy_cache(void)
{
    cg_cache_destroy(cache);
}

TestSuite(cache, .init = create_cache, .fini = destroy_cache);

static cg_key key_of(int number)
{
    return cg_cache_extend_key(cg_cache_first_key(cache), &number, sizeof number);
}

static cg_cache_entry *store(int number, size_t size_bytes)
{
    cg_cache_entry *entry;
    cg_cache_store(cache, &kind, key_of(number), &destroyed[number], size_bytes, &entry, &error);
    return entry;
}

static void load(int number, char handle[CG_HANDLE_BYTES])
{
    cg_cache_entry *entry = store(number, 100);
    cr_assert_eq(cg_cache_add_handle(cache, entry, handle, &error), CG_OK);
    cg_cache_unpin(cache, entry);
}

Test(cache, the_same_content_is_kept_once)
{
    cg_cache_entry *first = store(0, 100);
    cg_cache_entry *second;
    cr_assert_eq(cg_cache_store(cache, &kind, key_of(0), &destroyed[1], 100, &second, &error), CG_OK);
    cr_expect(second == first && destroyed[0] == 0 && destroyed[1] == 1);
    cr_expect_eq(cg_cache_find(cache, &kind, key_of(0)), first);
    cr_expect_null(cg_cache_find(cache, &other_kind, key_of(0)));
    cr_expect_null(cg_cache_find(cache, &kind, key_of(1)));
}

Test(cache, a_key_depends_on_where_its_parts_divide)
{
    cg_key start = cg_cache_first_key(cache);
    cg_key early = cg_cache_extend_key(cg_cache_extend_key(start, "a", 1), "bc", 2);
    cg_key late = cg_cache_extend_key(cg_cache_extend_key(start, "ab", 2), "c", 1);
    cr_expect_neq(early.low, late.low);
}

Test(cache, unnamed_values_go_before_named_ones_and_pinned_ones_never)
{
    char handle[CG_HANDLE_BYTES];
    store(0, 100);
    load(1, handle);
    cg_cache_unpin(cache, store(2, 100));

    cr_assert_not_null(store(3, 100));
    cr_expect(destroyed[1] == 0 && destroyed[2] == 1);
    cr_expect_null(store(4, 101), "it cannot fit, so nothing may be evicted for it");
    cr_expect(error.status == CG_ERR_LIMIT && destroyed[4] == 1 && destroyed[1] == 0);
    cr_assert_not_null(store(5, 100));
    cr_expect(destroyed[1] == 1 && destroyed[0] == 0);
    cr_expect_null(cg_cache_open(cache, handle, cg_clock_us()));
    cr_expect_eq(cg_cache_count(cache).handles, 0);
}

Test(cache, the_handle_used_longest_ago_makes_way)
{
    char handles[3][CG_HANDLE_BYTES];
    load(0, handles[0]);
    load(1, handles[1]);
    cr_assert_not_null(cg_cache_open(cache, handles[0], cg_clock_us() + 1));
    load(2, handles[2]);
    cr_expect_not_null(cg_cache_open(cache, handles[0], cg_clock_us()));
    cr_expect_null(cg_cache_open(cache, handles[1], cg_clock_us()));
    cr_expect_eq(cg_cache_count(cache).handles, 2);
}

Test(cache, a_release_spares_requests_that_came_before_it)
{
    char handle[CG_HANDLE_BYTES];
    load(0, handle);
    cr_assert(cg_cache_release(cache, handle, 20));
    cr_expect_not(cg_cache_release(cache, handle, 21));
    cr_expect_not_null(cg_cache_open(cache, handle, 10));
    cr_expect_null(cg_cache_open(cache, handle, 30));
}
