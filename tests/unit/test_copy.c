#include "base/copy.h"
#include "tests/support/support.h"
#include "tests/unit/matrix_rig.h"

Test(copy, a_shared_copy_moves_exactly_its_bytes_at_any_alignment)
{
    enum { SHARED = 512 << 10, ROOM = SHARED + 512 };
    cg_pool *pool = rig_pool(3);
    uint8_t *from = test_defer(free, malloc(ROOM)), *to = test_defer(free, malloc(ROOM));
    uint8_t *expected = test_defer(free, malloc(ROOM));
    for (int i = 0; i < ROOM; i++)
        from[i] = 1 + i % 251;
    for (int offset = 0; offset < 70; offset += 3) {
        for (int size = SHARED - 1; size < SHARED + 200; size += 37) {
            memcpy((uint8_t *)memset(expected, 0, ROOM) + offset, from + 5, size);
            cg_copy_shared(pool, (uint8_t *)memset(to, 0, ROOM) + offset, from + 5, size);
            cr_assert_eq(memcmp(to, expected, ROOM), 0, "%d bytes at %d", size, offset);
        }
    }
}
