#!/usr/bin/env bash
# Takes the .deb through its life with dpkg, in a temporary root with a database of its own. Run by install.sh.
set -euo pipefail
package=$1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
trap 'echo "$0:$LINENO: failed: $BASH_COMMAND"; cat "$folder/out"' ERR
root=$folder/root
mkdir -p "$root"/{var/lib/dpkg,etc/systemd/system,run/systemd/system} "$folder/bin"

# Only calls that name the temporary root reach the real systemctl. Those for a running systemd are noted.
cat >"$folder/bin/systemctl" <<END
#!/bin/sh
[ "\$1" != "--root=$root" ] || exec $(command -v systemctl) "\$@"
echo "\$*" >>"$folder/calls"
END
printf '#!/bin/sh\n' >"$folder/bin/systemd-sysusers" # the real one needs to be root
chmod +x "$folder"/bin/*

run_dpkg() {
    : >"$folder/calls"
    PATH=$folder/bin:$PATH:/usr/sbin:/sbin dpkg --root="$root" --log="$folder/log" \
        --force-script-chrootless,not-root,depends "$@" >"$folder/out" 2>&1
}
administer() { systemctl --root="$root" --quiet "$@"; }
enabled() { find "$root/etc/systemd/system" -path '*.wants/*' -printf '%f\n' | LC_ALL=C sort | xargs; }
started() { sed -n 's/^start //p' "$folder/calls" | LC_ALL=C sort | xargs; }
expect() { [[ $(enabled) == "$1" && $(started) == "$1" ]] || { echo "enabled: $(enabled); started: $(started)" && false; }; }
set -E

run_dpkg --install "$package"
expect cgd.socket

# Removed and installed again, it has the units that it had.
administer enable cgd.service cgd@1.socket
run_dpkg --remove cgd
grep -q '^stop cgd.socket' "$folder/calls"
run_dpkg --install "$package"
expect 'cgd.service cgd.socket cgd@1.socket'

# An upgrade leaves the administrator's choice alone.
administer disable cgd.socket cgd.service cgd@1.socket
run_dpkg --install "$package"
expect ''
grep -q '^try-restart cgd.service' "$folder/calls"

# The first release disabled its units as it was removed.
run_dpkg --remove cgd
run_dpkg --install "$package"
expect cgd.socket

administer enable cgd@1.socket
run_dpkg --purge cgd
[[ -z $(find "$root" -name 'cgd*') ]]

administer mask cgd.socket
run_dpkg --install "$package"
expect ''
