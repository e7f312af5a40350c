# Prints a kernel with each `#include "shaders/..."` line replaced by that file, since GLSL has no includes.
function expand(path,    line, parts, got) {
    if (path in reading)
        return
    reading[path] = 1
    while ((got = (getline line < path)) > 0) {
        if (line ~ /^[ \t]*#[ \t]*include[ \t]+"shaders\//) {
            split(line, parts, "\"")
            expand(parts[2])
        } else {
            print line
        }
    }
    if (got < 0) {
        print ARGV[1] ": cannot read " path > "/dev/stderr"
        exit 1
    }
    close(path)
    delete reading[path]
}

BEGIN { expand(ARGV[1]) }
