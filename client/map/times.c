#include "client/map/map.h"

size_t cg_map_time_stride(size_t time_count, size_t values_per_time)
{
    // A value takes 4 bytes before it is compressed, and a slider has no use for more times than it has pixels.
    enum { MAX_VALUES = 6000000, MAX_TIMES = 2400 };
    size_t room = MAX_VALUES / (values_per_time ? values_per_time : 1);
    room = room > MAX_TIMES ? MAX_TIMES : room;
    if (time_count <= room)
        return 1;
    return room == 0 ? time_count : (time_count + room - 1) / room;
}
