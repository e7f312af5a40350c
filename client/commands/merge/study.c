// Makes one study's result of its shards'. What does not depend on the rows comes from the first.
#include "client/commands/studies/study.h"
#include "client/cli/json.h"
#include "client/cli/output/heading.h"
#include "client/cli/output/summary.h"
#include "client/commands/merge/merge.h"
#include "client/formats/study/results.h"
#include "proto/study_failures.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct piece {
    cg_reply reply;
    cg_study_table table;
} piece;

typedef struct place {
    double badness;
    size_t piece, row;
} place;

typedef struct merger {
    const cg_shard_set *shards;
    piece *pieces; // [shards->count]
    place *order;  // [row_count]
    size_t row_count;
    cg_study_failures failures;
    bool keeps_network; // which the first shard holds, for maps
    bool lacks_memory;
    cg_writer result;
} merger;

static cg_status no_memory(cg_error *err)
{
    return cg_fail(err, CG_ERR_MEMORY, "no memory to merge the shards");
}

static cg_status keep_result(void *context, const char *method, cg_reply *message, cg_error *err)
{
    (void)method, (void)err;
    cg_reply_release(context);
    *(cg_reply *)context = *message;
    *message = (cg_reply){0};
    return CG_OK;
}

static bool has_same_columns(const cg_study_table *a, const cg_study_table *b)
{
    for (size_t c = 0; c < a->column_count && c < b->column_count; c++)
        if (strcmp(a->columns[c].name, b->columns[c].name) != 0 || !a->columns[c].texts != !b->columns[c].texts)
            return false;
    return a->column_count == b->column_count;
}

static cg_status read_pieces(merger *m, cg_error *err)
{
    for (size_t i = 0; i < m->shards->count; i++) {
        piece *p = &m->pieces[i];
        CG_TRY(cg_shard_read(m->shards->paths[i], keep_result, &p->reply, err));
        CG_TRY(cg_study_table_read(&p->table, &p->reply, err));
        if (!has_same_columns(&p->table, &m->pieces->table))
            return cg_fail(err, CG_ERR_INPUT, "%s and %s have different columns", m->shards->paths[i],
                           m->shards->paths[0]);
        m->row_count += p->table.row_count;
    }
    return CG_OK;
}

static int compare_worst_first(const void *left, const void *right)
{
    const place *a = left, *b = right;
    if (a->badness != b->badness)
        return a->badness > b->badness ? -1 : 1;
    return (a->piece != b->piece ? a->piece < b->piece : a->row < b->row) ? -1 : 1;
}

static cg_status order_rows(merger *m, cg_error *err)
{
    place *next = m->order = calloc(m->row_count + 1, sizeof *m->order);
    if (!m->order)
        return no_memory(err);
    for (size_t i = 0; i < m->shards->count; i++) {
        const cg_map_column *rank = m->pieces[i].table.rank;
        for (size_t row = 0; row < m->pieces[i].table.row_count; row++) {
            const double value = rank->values[row];
            *next++ = (place){isnan(value) ? -INFINITY : rank->worse == CG_WORSE_HIGH ? value : -value, i, row};
        }
    }
    if (cJSON_IsTrue(cg_json_at(m->pieces->reply.json, "sorted")))
        qsort(m->order, m->row_count, sizeof *m->order, compare_worst_first);
    return CG_OK;
}

static void write_table(merger *m, const char *key)
{
    const cg_study_table *first = &m->pieces->table;
    cg_write_object(&m->result, key);
    for (size_t c = 0; c < first->column_count; c++) {
        const cg_map_column *column = &first->columns[c];
        if (column->texts) {
            cg_write_list(&m->result, column->name);
            for (const place *p = m->order; p < m->order + m->row_count; p++)
                cg_write_string(&m->result, NULL, m->pieces[p->piece].table.columns[c].texts[p->row]);
            cg_write_end(&m->result);
            continue;
        }
        double *values = cg_write_reference(&m->result, column->name, CG_F64, (cg_shape){1, {m->row_count}});
        for (const place *p = m->order; values && p < m->order + m->row_count; p++)
            *values++ = m->pieces[p->piece].table.columns[c].values[p->row];
    }
    cg_write_end(&m->result);
}

static int compare_ids(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

// Adds the rows of one shard that its list `key` names. A shard without such lists tells failures by their verdict.
static cg_status gather_listed(const merger *m, size_t i, const char *key, place *places, size_t *count, cg_error *err)
{
    const cg_study_table *table = &m->pieces[i].table;
    const cJSON *result = m->pieces[i].reply.json, *list = cg_json_at(result, key);
    const cg_map_column *limit =
        cg_study_find_column(table, cg_member_string(cg_json_at(result, "rank"), "limit_column"));
    const cg_map_column *verdict = !list && strcmp(key, "failing") == 0 ? cg_study_find_column(table, "verdict") : NULL;
    const char **ids = (const char **)calloc((size_t)cJSON_GetArraySize(list) + 1, sizeof *ids);
    if (!ids)
        return no_memory(err);
    size_t id_count = 0;
    for (const cJSON *id = list ? list->child : NULL; cJSON_IsString(id); id = id->next)
        ids[id_count++] = id->valuestring;
    qsort((void *)ids, id_count, sizeof *ids, compare_ids);
    for (size_t row = 0; row < table->row_count; row++) {
        const char *id = table->columns->texts[row], *word = verdict && verdict->texts ? verdict->texts[row] : NULL;
        const double value = table->rank->values[row] - (limit && limit->values ? limit->values[row] : 0);
        if (id && (word ? strcmp(word, "fail") == 0
                        : bsearch((const void *)&id, (const void *)ids, id_count, sizeof *ids, compare_ids) != NULL))
            places[(*count)++] = (place){cg_failure_badness(value, table->rank->worse == CG_WORSE_HIGH), i, row};
    }
    free((void *)ids);
    return CG_OK;
}

static cg_status join_lists(const merger *m, const char *key, cg_id_list *out, cg_error *err)
{
    place *places = calloc(m->row_count + 1, sizeof *places);
    out->ids = (const char **)calloc(m->row_count + 1, sizeof *out->ids);
    cg_status status = places && out->ids ? CG_OK : no_memory(err);
    for (size_t i = 0; status == CG_OK && i < m->shards->count; i++)
        status = gather_listed(m, i, key, places, &out->count, err);
    if (status == CG_OK && places && out->ids) {
        qsort(places, out->count, sizeof *places, compare_worst_first);
        for (size_t i = 0; i < out->count; i++)
            out->ids[i] = m->pieces[places[i].piece].table.columns->texts[places[i].row];
    }
    free(places);
    return status;
}

static cg_status join_causes(merger *m, cg_error *err)
{
    cg_id_list *causes = &m->failures.causes;
    if (!cg_study_find_column(&m->pieces->table, CG_CAUSE_COLUMN))
        return CG_OK;
    causes->ids = (const char **)calloc(m->row_count + 1, sizeof *causes->ids);
    if (!causes->ids)
        return no_memory(err);
    for (const piece *p = m->pieces; p < m->pieces + m->shards->count; p++) {
        const char *const *links = cg_study_find_column(&p->table, CG_CAUSE_COLUMN)->texts;
        for (size_t row = 0; links && row < p->table.row_count; row++)
            if (links[row])
                causes->ids[causes->count++] = links[row];
    }
    return cg_failures_sort_causes(*causes) ? CG_OK : no_memory(err);
}

static size_t count_word(const merger *m, const char *name, const char *word)
{
    size_t count = 0;
    const cJSON *cell = NULL;
    for (const piece *p = m->pieces; p < m->pieces + m->shards->count; p++)
        cJSON_ArrayForEach (cell, cg_json_at(cg_json_at(p->reply.json, "table"), name))
            count += cJSON_IsString(cell) && strcmp(cell->valuestring, word) == 0;
    return count;
}

// A shard's summary leaves out the lines that count rows.
static void write_summary(merger *m, const char *key)
{
    const size_t passes = count_word(m, "verdict", "pass"), fails = count_word(m, "verdict", "fail");
    char text[160];
    const int length = snprintf(text, sizeof text, "%zu from %zu shards", m->row_count, m->shards->count);
    if (passes + fails > 0)
        snprintf(text + length, sizeof text - (size_t)length, ", of which %zu pass and %zu fail", passes, fails);
    cg_failures_write_lists(&m->result, &m->failures);
    cg_failures_write_marks(&m->result, &m->failures);
    cg_write_list(&m->result, key);
    cg_failures_write_lines(&m->result, &m->failures);
    cg_summary_write_line(&m->result, "Rows", text);
    const cJSON *line = NULL;
    cJSON_ArrayForEach (line, cg_json_at(m->pieces->reply.json, key))
        cg_write_json(&m->result, NULL, line, (cg_payload){0});
    cg_write_end(&m->result);
}

static bool has_converged(const piece *p)
{
    return strcmp(cg_member_string(p->reply.json, "status"), "not_converged") != 0;
}

// A shard that did not converge starts with a warning that ends in the count of its own missing results.
static void write_missing_warning(merger *m)
{
    cJSON *joined = NULL;
    long long count = 0;
    for (const piece *p = m->pieces; p < m->pieces + m->shards->count; p++) {
        const cJSON *own = cJSON_GetArrayItem(cg_json_at(p->reply.json, "warnings"), 0);
        const char *number = strrchr(cg_member_string(own, "message"), ' ');
        if (has_converged(p) || !number)
            continue;
        count += strtoll(number, NULL, 10) & INT_MAX;
        joined = joined ? joined : cJSON_Duplicate(own, true);
    }
    const char *first = cg_member_string(joined, "message"), *number = strrchr(first, ' ');
    if (number) {
        char message[400];
        snprintf(message, sizeof message, "%.*s %lld", (int)(number - first), first, count);
        cJSON_ReplaceItemInObject(joined, "message", cJSON_CreateString(message));
        cg_write_json(&m->result, NULL, joined, (cg_payload){0});
    }
    cJSON_Delete(joined);
}

// The others are about the network, or about what any scenario met. Each is kept once, after the one that it follows.
static void write_warnings(merger *m, const char *key)
{
    cJSON *all = cJSON_CreateArray();
    for (const piece *p = m->pieces; p < m->pieces + m->shards->count; p++) {
        int next = 0;
        for (const cJSON *own = cJSON_GetArrayItem(cg_json_at(p->reply.json, key), !has_converged(p)); own;
             own = own->next) {
            const cJSON *known = cJSON_GetArrayItem(all, 0);
            int at = 0;
            for (; known && !cJSON_Compare(known, own, true); known = known->next)
                at++;
            if (!known && !cg_json_insert(all, next, cJSON_Duplicate(own, true)))
                m->lacks_memory = true;
            next = (known ? at : next) + 1;
        }
    }
    cg_write_list(&m->result, key);
    write_missing_warning(m);
    const cJSON *warning = NULL;
    cJSON_ArrayForEach (warning, all)
        cg_write_json(&m->result, NULL, warning, (cg_payload){0});
    cg_write_end(&m->result);
    cJSON_Delete(all);
}

// Of `timing` and `iterations`, whose `count` and arrays are about the base scenario.
static void write_sums(merger *m, const char *key)
{
    const cJSON *item = NULL;
    cg_write_object(&m->result, key);
    cJSON_ArrayForEach (item, cg_json_at(m->pieces->reply.json, key)) {
        if (!cJSON_IsNumber(item) || strcmp(item->string, "count") == 0) {
            cg_write_json(&m->result, item->string, item, m->pieces->reply.payload);
            continue;
        }
        double sum = 0;
        for (const piece *p = m->pieces; p < m->pieces + m->shards->count; p++)
            sum += cg_member_number(cg_json_at(p->reply.json, key), item->string);
        cg_write_double(&m->result, item->string, sum);
    }
    cg_write_end(&m->result);
}

static void write_status(merger *m, const char *key)
{
    bool converged = true;
    for (const piece *p = m->pieces; p < m->pieces + m->shards->count; p++)
        converged = converged && has_converged(p);
    cg_write_string(&m->result, key, converged ? "solved" : "not_converged");
}

static void write_member(merger *m, const cJSON *member)
{
    static const struct {
        const char *key;
        void (*write)(merger *m, const char *key); // NULL leaves it out
    } joined[] = {{"status", write_status},
                  {"table", write_table},
                  {"summary", write_summary},
                  {"sorted", NULL},
                  {"timing", write_sums},
                  {"iterations", write_sums},
                  {"warnings", write_warnings},
                  {"failing", NULL},
                  {"missing", NULL},
                  {"to_fix", NULL},
                  {"marked", NULL}};
    for (size_t i = 0; i < sizeof joined / sizeof *joined; i++) {
        if (strcmp(member->string, joined[i].key) != 0)
            continue;
        if (joined[i].write)
            joined[i].write(m, member->string);
        return;
    }
    if (m->keeps_network || (strcmp(member->string, "nodes") != 0 && strcmp(member->string, "links") != 0))
        cg_write_json(&m->result, member->string, member, m->pieces->reply.payload);
}

static cg_status merge(merger *m, cg_client *client)
{
    CG_TRY(read_pieces(m, &client->err));
    CG_TRY(order_rows(m, &client->err));
    m->failures.are_links = strcmp(m->pieces->table.columns->name, "link") == 0;
    CG_TRY(join_lists(m, "failing", &m->failures.failing, &client->err));
    CG_TRY(join_lists(m, "missing", &m->failures.missing, &client->err));
    CG_TRY(join_causes(m, &client->err));
    m->keeps_network = cg_study_needs_network(&client->arguments);
    const cJSON *member = NULL;
    cg_write_object(&m->result, NULL);
    cJSON_ArrayForEach (member, m->pieces->reply.json)
        write_member(m, member);
    cg_write_end(&m->result);
    return m->lacks_memory ? no_memory(&client->err) : cg_merge_present(client, m->shards, &m->result);
}

cg_status cg_merge_present(cg_client *client, const cg_shard_set *shards, const cg_writer *result)
{
    cJSON *json =
        cg_writer_status(result) == CG_OK ? cJSON_ParseWithLength(result->text.data, result->text.size) : NULL;
    const cg_reply whole = {.json = json, .payload = {result->payload.data, result->payload.size}};
    cg_status status = json ? cg_heading_copy(json, shards->heading, &client->err) : no_memory(&client->err);
    if (status == CG_OK)
        status = cg_study_present(client, shards->title, shards->source,
                                  cg_json_at(shards->heading, "scenario_changes"), &whole);
    cJSON_Delete(json);
    return status;
}

cg_status cg_merge_study(cg_client *client, const cg_shard_set *shards)
{
    merger m = {.shards = shards, .pieces = calloc(shards->count, sizeof(piece)), .result.binary = true};
    const cg_status status = m.pieces ? merge(&m, client) : no_memory(&client->err);
    for (size_t i = 0; m.pieces && i < shards->count; i++) {
        cg_study_table_release(&m.pieces[i].table);
        cg_reply_release(&m.pieces[i].reply);
    }
    free(m.pieces);
    free(m.order);
    free((void *)m.failures.failing.ids);
    free((void *)m.failures.missing.ids);
    free((void *)m.failures.causes.ids);
    cg_writer_free(&m.result);
    return status;
}
