#include "tests/support/cleanup.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct deferred {
    void (*release)(void *);
    void *object;
    struct deferred *earlier;
} deferred;

// Criterion gives each test a process of its own, so this list is the test's.
static deferred *latest;

static void release_all(void)
{
    while (latest) {
        deferred *entry = latest;
        latest = entry->earlier;
        entry->release(entry->object);
        free(entry);
    }
}

void *test_defer(void (*release)(void *), void *object)
{
    deferred *entry = malloc(sizeof *entry);
    if (!entry || !object)
        cr_assert_fail("out of memory");
    if (!latest)
        atexit(release_all);
    *entry = (deferred){release, object, latest};
    latest = entry;
    return object;
}

char *test_format_list(const char *format, va_list arguments)
{
    char *text = NULL;
    return test_defer(free, vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *test_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = test_format_list(format, arguments);
    va_end(arguments);
    return text;
}
