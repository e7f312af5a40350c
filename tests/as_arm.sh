#!/usr/bin/env bash
# as_arm.sh ROOT COMMAND...: runs the command where aarch64 programs start under QEMU, with the libraries in ROOT. It
# registers the emulator in a namespace of its own, which needs Linux 6.7 and leaves the machine as it is.
set -euo pipefail
if [[ -z ${CGD_IN_ARM_NAMESPACE:-} ]]; then
    CGD_IN_ARM_NAMESPACE=1 exec unshare --map-root-user --mount "$0" "$@"
fi
root=$(realpath "$1")
shift

# A script and not variables, since some tests start the daemon with an empty environment. Mesa's cache would otherwise
# go to the home of the user named below.
cat >"$root/emulate.$$" <<END
#!/bin/sh
export XDG_CACHE_HOME="\${XDG_CACHE_HOME:-$root/var/cache}"
exec '$(command -v qemu-aarch64)' -L '$root' "\$@"
END
chmod +x "$root/emulate.$$"
mv "$root/emulate.$$" "$root/emulate"

mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
# An ELF file's 19th byte names its processor.
printf '%s' ':aarch64:M:18:\xb7\x00::'"$root/emulate:" >/proc/sys/fs/binfmt_misc/register
# The namespace has one user, so it must not look like root, who can become any other.
exec unshare --map-user=daemon --map-group=daemon "$@"
