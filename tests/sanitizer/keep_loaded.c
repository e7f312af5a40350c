// Linked into programs under AddressSanitizer. EGL unloads its driver when a context ends, and the leak check can name
// neither the code nor the static data of a library that has gone: on AMD processors it reports Mesa's table of caches.
#include <dlfcn.h>

int dlclose(void *handle) // NOLINT(readability-inconsistent-declaration-parameter-name): the C library's is reserved
{
    (void)handle;
    return 0;
}
