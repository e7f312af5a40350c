#!/bin/sh
# embed.sh PAGE: prints cg_map_page in C. It is PAGE, with the style sheet and the scripts that it names put in place.
set -eu
echo '#include "client/map/page.h"'
echo 'const unsigned char cg_map_page[] = {'
awk -v folder="$(dirname "$1")" '
    function inline(tag, name,    line) {
        print "<" tag ">"
        while ((getline line < (folder "/" name)) > 0)
            print line
        print "</" tag ">"
    }
    /^<link rel="stylesheet"/ { split($0, part, "\""); inline("style", part[4]); next }
    /^<script src=/ { split($0, part, "\""); inline("script", part[2]); next }
    { print }
' "$1" | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'
echo '0};'
