#include "water/model/names.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BLOCK_BYTES = 32768, SPACE_COUNT = CG_CURVES + 1, LONGEST_GUESS = 128, MOST_CANDIDATES = 250000 };
enum { MOST_RIVALS = 2 }; // among numbered IDs many are one edit apart, and naming one would mislead

typedef struct block {
    struct block *previous;
    char text[];
} block;

// 0 when free. Otherwise the low bits hold an element's index + 1, and the rest part of its ID's hash. Small slots keep
// the table of a large network in the cache.
typedef uint32_t slot;

typedef struct table {
    slot *slots;
    size_t slot_count;
    slot index_mask;
    const char *elements;
    size_t stride_bytes;
    int count;
} table;

struct cg_names {
    uint64_t seed; // random, so that no file can be made to collide
    table tables[SPACE_COUNT];
    block *blocks;
    char *spare;
    size_t spare_bytes, size_bytes;
};

cg_names *cg_names_create(void)
{
    cg_names *names = calloc(1, sizeof *names);
    if (!names)
        return NULL;
    if (getrandom(&names->seed, sizeof names->seed, GRND_NONBLOCK) != sizeof names->seed)
        names->seed = (uintptr_t)names ^ (uint64_t)clock();
    names->size_bytes = sizeof *names;
    return names;
}

void cg_names_destroy(cg_names *names)
{
    if (!names)
        return;
    while (names->blocks) {
        block *previous = names->blocks->previous;
        free(names->blocks);
        names->blocks = previous;
    }
    for (int space = 0; space < SPACE_COUNT; space++)
        free(names->tables[space].slots);
    free(names);
}

size_t cg_names_size_bytes(const cg_names *names)
{
    return names->size_bytes;
}

const char *cg_names_keep(cg_names *names, cg_span text)
{
    if (text.length >= names->spare_bytes) {
        const size_t size_bytes = text.length + BLOCK_BYTES;
        block *added = malloc(sizeof *added + size_bytes);
        if (!added)
            return NULL;
        added->previous = names->blocks;
        names->blocks = added;
        names->spare = added->text;
        names->spare_bytes = size_bytes;
        names->size_bytes += size_bytes;
    }
    char *copy = memcpy(names->spare, text.data, text.length);
    copy[text.length] = '\0';
    names->spare += text.length + 1;
    names->spare_bytes -= text.length + 1;
    return copy;
}

size_t cg_names_table_bytes(int capacity)
{
    return (2 * (size_t)capacity + 1) * sizeof(slot);
}

bool cg_names_open(cg_names *names, cg_name_space space, const void *elements, size_t stride_bytes, int capacity)
{
    const size_t slot_count = cg_names_table_bytes(capacity) / sizeof(slot);
    const slot index_mask = UINT32_MAX >> __builtin_clz((unsigned)capacity | 1);
    names->tables[space] = (table){calloc(slot_count, sizeof(slot)), slot_count, index_mask, elements, stride_bytes, 0};
    names->size_bytes += slot_count * sizeof(slot);
    return names->tables[space].slots != NULL;
}

static const char *id_at(const table *ids, int index)
{
    return *(const char *const *)(ids->elements + (size_t)index * ids->stride_bytes);
}

static bool has_id(const table *ids, int index, cg_span id)
{
    const char *known = id_at(ids, index);
    return strncmp(known, id.data, id.length) == 0 && known[id.length] == '\0';
}

static int index_in(const table *ids, slot entry)
{
    return (int)(entry & ids->index_mask) - 1;
}

// The slot that holds the ID, or the free one where it belongs.
static slot *probe(const table *ids, cg_span id, uint64_t hash)
{
    for (size_t at = (hash >> 32) * ids->slot_count >> 32;; at = at + 1 < ids->slot_count ? at + 1 : 0) {
        slot *here = &ids->slots[at];
        if (*here == 0 || ((*here ^ (slot)hash) <= ids->index_mask && has_id(ids, index_in(ids, *here), id)))
            return here;
    }
}

static uint64_t hash_of(const cg_names *names, cg_span id)
{
    return XXH3_64bits_withSeed(id.data, id.length, names->seed);
}

int cg_names_claim(cg_names *names, cg_name_space space, cg_span id, int index)
{
    table *ids = &names->tables[space];
    const uint64_t hash = hash_of(names, id);
    slot *place = probe(ids, id, hash);
    if (*place == 0) {
        *place = ((slot)hash & ~ids->index_mask) | (slot)(index + 1);
        ids->count++;
    }
    return index_in(ids, *place);
}

int cg_names_find(const cg_names *names, cg_name_space space, cg_span id)
{
    const table *ids = &names->tables[space];
    return index_in(ids, *probe(ids, id, hash_of(names, id)));
}

int cg_names_find_near(const cg_names *names, cg_name_space space, cg_span id, int near)
{
    const table *ids = &names->tables[space];
    for (int i = near + 1; i >= near && i >= 0; i--)
        if (i < ids->count && has_id(ids, i, id))
            return i;
    return cg_names_find(names, space, id);
}

const char *cg_names_suggest(const cg_names *names, cg_name_space space, cg_span id)
{
    const table *ids = &names->tables[space];
    cg_guess guess = {.wanted = id};
    for (int i = 0; i < ids->count && i < MOST_CANDIDATES; i++)
        cg_guess_offer(&guess, id_at(ids, i));
    return guess.rivals < MOST_RIVALS ? guess.best : NULL;
}

static int folded(char c)
{
    return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c;
}

// Characters that are typed for one another.
static int shape(char c)
{
    const int upper = folded(c);
    if (upper == 'O')
        return '0';
    if (upper == 'I' || upper == 'L')
        return '1';
    return upper == '_' ? '-' : upper;
}

static cg_span skip(cg_span text, size_t count)
{
    return (cg_span){text.data + count, text.length - count};
}

// Whether at most `edits` insertions, deletions, replacements or swaps make the texts look alike.
static bool within(cg_span a, cg_span b, int edits) // NOLINT(misc-no-recursion): at most `edits` deep
{
    if (a.length > b.length + (size_t)edits || b.length > a.length + (size_t)edits)
        return false;
    while (a.length > 0 && b.length > 0 && shape(a.data[0]) == shape(b.data[0])) {
        a = skip(a, 1);
        b = skip(b, 1);
    }
    if (a.length == 0 || b.length == 0)
        return true;
    if (edits-- == 0)
        return false;
    const bool swapped = a.length > 1 && b.length > 1 && folded(a.data[0]) == folded(b.data[1]) &&
                         folded(a.data[1]) == folded(b.data[0]);
    return (swapped && within(skip(a, 2), skip(b, 2), edits)) || within(skip(a, 1), skip(b, 1), edits) ||
           within(skip(a, 1), b, edits) || within(a, skip(b, 1), edits);
}

void cg_guess_offer(cg_guess *guess, const char *candidate)
{
    if (guess->wanted.length > LONGEST_GUESS)
        return;
    const cg_span offered = {candidate, strnlen(candidate, 2 * (size_t)LONGEST_GUESS)};
    const int allowed = guess->best ? guess->cost : (guess->wanted.length >= 2) + (guess->wanted.length >= 7);
    int cost = allowed + 1;
    while (cost > 0 && within(guess->wanted, offered, cost - 1))
        cost--;
    if (cost > allowed)
        return;
    if (guess->best && cost == guess->cost)
        guess->rivals++;
    else
        *guess = (cg_guess){guess->wanted, candidate, cost, 0};
}
