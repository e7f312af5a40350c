# Reads `cgd --help` and then the page's template, and puts the flags and limits in the place of @OPTIONS@.
function add(term, meaning) {
    gsub(/-/, "\\-", term)
    gsub(/-/, "\\-", meaning)
    options = options ".TP\n.B " term "\n" meaning "\n"
}

BEGIN { FS = "  +"; options = ".SH OPTIONS\n" }
NR == FNR && /^Limits:/ { options = options ".SH LIMITS\nThose that follow from the memory are shown by \\fBcgctl info\\fR.\n" }
NR == FNR && /^  --/ { add($2, $3) }
NR == FNR && /^  [a-z_]+  +[0-9]+  / { add($2, $4 ($2 ~ /^(memory|cache)_bytes$/ ? "" : " (default: " $3 ")")) }
NR == FNR { next }
/^@OPTIONS@$/ { printf "%s", options; next }
{ print }
