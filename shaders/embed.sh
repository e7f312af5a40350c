#!/bin/sh
# embed.sh FOLDER NAME...: prints the C table of daemon/gpu/sources.h, holding FOLDER/NAME.comp for each NAME.
set -eu
folder=$1
shift
echo '#include "gpu/sources.h"'
echo 'const cg_kernel_source cg_kernel_sources[] = {'
for name in "$@"; do
    echo "{\"$name\", (const unsigned char[]){"
    od -An -v -tu1 "$folder/$name.comp" | sed 's/[0-9][0-9]*/&,/g'
    echo '0}},'
done
echo '{0, 0}};'
