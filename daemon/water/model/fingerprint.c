#include "water/model/fingerprint.h"

#include <math.h>
#include <stdint.h>
#include <string.h>
#include <xxhash.h>

enum { WHOLE_RANGE = 1 << 24, PART_RANGE = 1 << 12 };

typedef struct hashes {
    uint64_t whole, ids, connections;
} hashes;

static uint64_t hash_id(const char *id, uint64_t seed)
{
    return XXH3_64bits_withSeed(id, strlen(id), seed);
}

// Sums are the same in any order, and the chain is not.
static void add_element(hashes *all, const char *id, cg_name_space space, uint64_t connection)
{
    all->ids += hash_id(id, space == CG_LINKS);
    all->connections += hash_id(id, connection);
    all->whole = hash_id(id, all->whole + connection);
}

static char node_kind(const cg_model *model, int node)
{
    if (node < model->junction_count)
        return 'J';
    return model->tanks[node - model->junction_count].area_ft2 > 0 ? 'T' : 'R';
}

// A valve's type gives its setting a meaning, while a check valve is only a pipe's status.
static char link_kind(const cg_link *link)
{
    static const char letters[] = {
        [CG_CHECK_VALVE] = 'p', [CG_PIPE] = 'p', [CG_PUMP] = 'u', [CG_PRV] = 'r', [CG_PSV] = 's',
        [CG_PBV] = 'b',         [CG_FCV] = 'f',  [CG_TCV] = 't',  [CG_GPV] = 'g', [CG_PCV] = 'c'};
    return letters[link->type];
}

cg_fingerprint cg_fingerprint_of(const cg_model *model)
{
    hashes all = {0};
    for (int i = 0; i < model->node_count; i++)
        add_element(&all, model->nodes[i].id, CG_NODES, (uint64_t)node_kind(model, i));
    for (const cg_link *link = model->links; link < model->links + model->link_count; link++) {
        const uint64_t start = hash_id(model->nodes[link->from].id, (uint64_t)link_kind(link));
        add_element(&all, link->id, CG_LINKS, hash_id(model->nodes[link->to].id, start));
    }
    return (cg_fingerprint){(double)(all.whole % WHOLE_RANGE),
                            (double)(all.ids % PART_RANGE * PART_RANGE + all.connections % PART_RANGE)};
}

cg_status cg_fingerprint_match(cg_fingerprint of_state, cg_fingerprint of_network, cg_error *err)
{
    if (floor(of_state.parts / PART_RANGE) != floor(of_network.parts / PART_RANGE))
        return cg_fail(err, CG_ERR_INPUT, "the state is of another network: its nodes or links have other IDs");
    if (of_state.parts != of_network.parts)
        return cg_fail(err, CG_ERR_INPUT,
                       "the state is of another network: the IDs are the same, but the connections differ (a link has "
                       "other ends or is reversed, or an element is of another type)");
    if (of_state.whole != of_network.whole)
        return cg_fail(err, CG_ERR_INPUT,
                       "the state is of a network that lists its nodes or links in another order; resume it on the "
                       "file that it was saved from, in which values may change");
    return CG_OK;
}
