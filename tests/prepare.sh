# shellcheck shell=bash
# Shared by examples/demo, tests/run and .ci/run, which source it from the top of the tree.

say() {
    printf '\n== %s\n' "$*" >&2
}

is_installed() {
    local package=$1 proof=$2
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] && return
    case $proof in
    -) ! command -v apt-get >/dev/null ;;
    *.pc) pkg-config --exists "${proof%.pc}" 2>/dev/null ;;
    *.h) cc -E -include "$proof" -x c /dev/null >/dev/null 2>&1 ;;
    *) command -v "$proof" >/dev/null ;;
    esac
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# install_packages USE...: installs what tests/packages.txt lists for these uses and is missing.
install_packages() {
    local use package proof missing=() described=()
    while read -r use package proof; do
        if [[ " $* " == *" $use "* ]] && ! is_installed "$package" "$proof"; then
            missing+=("$package")
            described+=("$proof (Debian's $package)")
        fi
    done <tests/packages.txt
    ((${#missing[@]} > 0)) || return 0

    if ! command -v apt-get >/dev/null; then
        echo "These are missing. Install them with this system's package manager, then run $0 again:" >&2
        printf '  %s\n' "${described[@]}" >&2
        exit 1
    fi
    if ((EUID != 0)) && ! command -v sudo >/dev/null; then
        echo "Packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
        exit 1
    fi
    say "Installing ${missing[*]}"
    as_root apt-get update
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${missing[@]}"
}

# build_in DIR [MESON OPTION...]
build_in() {
    local directory=$1
    shift
    say "Building in $directory"
    if [[ -f $directory/build.ninja ]]; then
        meson setup --reconfigure "$directory" "$@"
    else
        meson setup "$directory" "$@"
    fi
    meson compile -C "$directory"
}
