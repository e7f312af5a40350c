#include "water/document/reader.h"

#include "water/model/names.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_BYTES = 80, NOTICES_OF_A_KIND = 5 };

int cg_inp_shown_length(cg_span text)
{
    if (text.length <= SHOWN_BYTES)
        return (int)text.length;
    int length = SHOWN_BYTES;
    while (length > 0 && (text.data[length] & 0xC0) == 0x80)
        length--;
    return length;
}

// Faults of the whole file have no line, and come last.
static int rank(int line)
{
    return line > 0 ? line : INT_MAX;
}

bool cg_inp_fault_is_listed(const cg_inp *in)
{
    const cg_inp_errors *errors = in->errors;
    return errors->count < CG_INP_MAX_ERRORS || rank(in->line) < rank(errors->list[errors->count - 1].line);
}

// Messages quote the file and end up on terminals, so control characters are masked.
static void compose(cg_error *out, int line, const char *format, va_list args)
{
    char text[2 * sizeof out->message];
    (void)vsnprintf(text, sizeof text, format, args);
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7F')
            *at = '?';
    cg_fail_line(out, line, "%s", text);
}

bool cg_inp_fault(cg_inp *in, const char *format, ...)
{
    cg_inp_errors *errors = in->errors;
    errors->total += errors->total < INT_MAX;
    if (!cg_inp_fault_is_listed(in))
        return false;
    errors->count += errors->count < CG_INP_MAX_ERRORS;
    int at = errors->count - 1;
    for (; at > 0 && rank(errors->list[at - 1].line) > rank(in->line); at--)
        errors->list[at] = errors->list[at - 1];
    va_list args;
    va_start(args, format);
    compose(&errors->list[at], in->line, format, args);
    va_end(args);
    if (in->whole.length > 0 && memmem(in->whole.data, (size_t)(in->rest.data - in->whole.data), "\xC2\xA0", 2))
        cg_fail_line(&errors->list[at], in->line,
                     "%s (this line has non-breaking spaces, which do not separate fields)", errors->list[at].message);
    return false;
}

void cg_inp_notice(cg_inp *in, const char *code, const char *format, ...)
{
    cg_model *model = in->model;
    int alike = 0;
    for (int i = 0; i < model->notice_count; i++)
        alike += in->notice_formats[i] == format;
    if (alike == NOTICES_OF_A_KIND || model->notice_count == CG_INP_MAX_NOTICES)
        return;
    cg_error text;
    va_list args;
    va_start(args, format);
    compose(&text, in->line, format, args);
    va_end(args);
    if (alike == NOTICES_OF_A_KIND - 1)
        cg_fail_line(&text, in->line, "%s (any more of this kind are not listed)", text.message);
    in->notice_formats[model->notice_count] = format;
    model->notices[model->notice_count++] =
        (cg_notice){code, cg_inp_keep(in, (cg_span){text.message, strlen(text.message)}), in->line};
}

void cg_inp_poll(cg_inp *in)
{
    in->work = 0;
    if (in->status == CG_OK)
        in->status = cg_task_poll(in->task, (double)in->done_bytes, (double)in->text.size_bytes, in->err);
}

bool cg_inp_reserve(cg_inp *in, size_t size_bytes)
{
    if (in->status == CG_OK)
        in->status = cg_task_reserve(in->task, size_bytes, in->err);
    return in->status == CG_OK;
}

void cg_inp_out_of_memory(cg_inp *in)
{
    in->status = cg_fail(in->err, CG_ERR_MEMORY, "there is not enough memory to read the network");
}

void *cg_inp_allocate(cg_inp *in, int count, size_t item_bytes)
{
    if (!cg_inp_reserve(in, (size_t)count * item_bytes))
        return NULL;
    void *items = calloc((size_t)count + 1, item_bytes);
    if (!items)
        cg_inp_out_of_memory(in);
    return items;
}

const char *cg_inp_keep(cg_inp *in, cg_span text)
{
    const size_t before = cg_names_size_bytes(in->model->names);
    const char *copy = cg_names_keep(in->model->names, text);
    const size_t after = cg_names_size_bytes(in->model->names);
    if (after > before)
        cg_inp_reserve(in, after - before);
    if (!copy)
        cg_inp_out_of_memory(in);
    return copy ? copy : "";
}

bool cg_inp_make_room(cg_inp *in, cg_inp_list *list, size_t item_bytes, int capacity)
{
    if (!cg_inp_reserve(in, (size_t)(capacity - list->capacity) * (item_bytes + sizeof(int))))
        return false;
    void *items = realloc(list->items, ((size_t)capacity + 1) * item_bytes);
    list->items = items ? items : list->items;
    int *owners = realloc(list->owners, ((size_t)capacity + 1) * sizeof *owners);
    list->owners = owners ? owners : list->owners;
    if (!items || !owners) {
        cg_inp_out_of_memory(in);
        return false;
    }
    list->capacity = capacity;
    return true;
}

void *cg_inp_append(cg_inp *in, cg_inp_list *list, size_t item_bytes, int owner)
{
    // An item takes at least two bytes of a file that is under 2 GiB, so the capacity cannot overflow.
    if (list->count == list->capacity &&
        !cg_inp_make_room(in, list, item_bytes, list->capacity + list->capacity / 2 + 64))
        return NULL;
    list->owners[list->count] = owner;
    return (char *)list->items + (size_t)list->count++ * item_bytes;
}

static bool is_grouped(const cg_inp_list *list)
{
    for (int i = 0, previous = 0; i < list->count; previous = list->owners[i++])
        if (list->owners[i] < previous)
            return false;
    return true;
}

void *cg_inp_group(cg_inp *in, cg_inp_list *list, size_t item_bytes, int owner_count,
                   void (*place)(cg_model *model, int owner, int first, int count))
{
    int *next = cg_inp_allocate(in, owner_count, sizeof *next);
    if (!next)
        return NULL;
    for (int i = 0; i < list->count; i++)
        next[list->owners[i]]++;
    int total = 0;
    for (int owner = 0; owner < owner_count; owner++) {
        const int count = next[owner];
        place(in->model, owner, total, count);
        next[owner] = total;
        total += count;
    }
    char *grouped = list->items;
    if (grouped && is_grouped(list)) {
        in->model->size_bytes += (size_t)list->capacity * item_bytes;
    } else {
        grouped = cg_inp_allocate(in, total, item_bytes);
        in->model->size_bytes += (size_t)total * item_bytes;
        for (int i = 0; grouped && list->items && i < list->count; i++)
            memcpy(grouped + (size_t)next[list->owners[i]]++ * item_bytes, (char *)list->items + (size_t)i * item_bytes,
                   item_bytes);
        free(list->items);
    }
    free(list->owners);
    *list = (cg_inp_list){0};
    free(next);
    return grouped;
}
