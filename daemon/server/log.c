#include "server/log.h"

#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void cg_log(const char *format, ...)
{
    char line[1024] = "cgd: ";
    size_t size = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line + size, sizeof line - size, format, arguments);
    va_end(arguments);
    for (; line[size]; size++)
        if ((unsigned char)line[size] < ' ')
            line[size] = ' ';
    line[size++] = '\n';
    struct pollfd watch = {.fd = STDERR_FILENO, .events = POLLOUT};
    if (poll(&watch, 1, 0) > 0 && write(STDERR_FILENO, line, size) < 0)
        return; // there is nowhere to report it
}
