# shellcheck shell=bash
# Sourced by the other scripts: installs the system packages that are missing, saying which.

BUILD_PACKAGES=(build-essential pkg-config cmake clang libclang-dev git ca-certificates python3 python3-pip
  libwebkit2gtk-4.1-dev libayatana-appindicator3-dev librsvg2-dev libxdo-dev)

# need_packages "HOMEBREW FORMULAE" DEBIAN_PACKAGE...
# Each formula is named with the command that it provides, as command:formula.
need_packages() {
  local formulae=$1 missing=() sudo=() name
  shift
  if ! command -v cargo >/dev/null; then
    echo "Rust is missing. Install it from https://rustup.rs, then run this again." >&2
    exit 1
  fi
  if [ "$(uname)" = Darwin ]; then
    if ! xcode-select -p >/dev/null 2>&1; then
      xcode-select --install
      echo "Installing Apple's command line tools. Run this again when they are in." >&2
      exit 1
    fi
    for name in $formulae; do
      command -v "${name%:*}" >/dev/null || missing+=("${name#*:}")
    done
    [ ${#missing[@]} -eq 0 ] && return
    if ! command -v brew >/dev/null; then
      echo "Missing: ${missing[*]}. Install them, or Homebrew (https://brew.sh), then run this again." >&2
      exit 1
    fi
    echo "Installing with Homebrew: ${missing[*]}" >&2
    brew install "${missing[@]}"
  elif command -v apt-get >/dev/null; then
    for name in "${BUILD_PACKAGES[@]}" "$@"; do
      dpkg-query -W -f '${Status}' "$name" 2>/dev/null | grep -q 'ok installed' || missing+=("$name")
    done
    [ ${#missing[@]} -eq 0 ] && return
    echo "Installing with apt: ${missing[*]}" >&2
    [ "$(id -u)" -eq 0 ] || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
  else
    echo "This system has no apt. If the build fails, install its equivalents of: ${BUILD_PACKAGES[*]} $*" >&2
  fi
}
