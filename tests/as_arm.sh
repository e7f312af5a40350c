#!/usr/bin/env bash
# as_arm.sh COMMAND...: runs the command where aarch64 programs start under QEMU. It registers the emulator in a
# namespace of its own, which needs Linux 6.7 and leaves the machine as it is.
set -euo pipefail
if [[ -z ${CGD_IN_ARM_NAMESPACE:-} ]]; then
    CGD_IN_ARM_NAMESPACE=1 exec unshare --map-root-user --mount "$0" "$@"
fi
mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
# An ELF file's 19th byte names its processor.
printf '%s' ':aarch64:M:18:\xb7\x00::'"$(command -v qemu-aarch64):" >/proc/sys/fs/binfmt_misc/register
exec "$@"
