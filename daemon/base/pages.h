// Large arrays, for which faulting in small pages costs more than filling them.
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

// Asks for huge pages under a block that is large enough to gain, before it is touched. Returns it; accepts NULL.
static inline void *cg_prefer_huge_pages(void *block, size_t size_bytes)
{
    const size_t huge_bytes = (size_t)2 << 20, skipped_bytes = -(uintptr_t)block % huge_bytes;
    if (block && size_bytes >= 4 * huge_bytes)
        (void)madvise((char *)block + skipped_bytes, (size_bytes - skipped_bytes) / huge_bytes * huge_bytes,
                      MADV_HUGEPAGE);
    return block;
}
