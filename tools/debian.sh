# Sourced by test-arm and ci/tilers: the runner for 64-bit Arm, and Debian's drivers in a folder.

arm_build=$root/build-aarch64
# A phone's core. qemu's default has pointer authentication, which is slow to emulate.
arm_emulator=(qemu-aarch64 -cpu cortex-a76)
# Emulation makes everything tens of times slower.
emulated_timeout=600

install_arm_tools() {
  local sudo=()
  if command -v aarch64-linux-gnu-g++ >/dev/null && command -v qemu-aarch64 >/dev/null; then
    return
  fi
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq &&
    "${sudo[@]}" apt-get install -y --no-install-recommends g++-aarch64-linux-gnu qemu-user
}

build_for_arm() {
  install_arm_tools && cmake -S "$root" --preset aarch64 --log-level=WARNING >/dev/null &&
    cmake --build "$arm_build" -- --quiet
}

# unpack_debian FOLDER ARCHITECTURE RELEASE PACKAGE...
# RELEASE is a suite on this machine's Debian mirror, or "own" for the machine's sources as they are.
# apt gets lists and an empty package database of its own, so the machine's stay as they are.
unpack_debian() {
  local folder=$1 architecture=$2 release=$3 work=$1.partial package mirror
  shift 3
  local apt=(apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture"
    -o Dir::State="$work/state" -o Dir::State::status=/dev/null -o Dir::Cache="$work/cache"
    -o APT::Sandbox::User="$(id -un)")
  [[ -d $folder ]] && return
  mkdir -p "$work"/{state/lists,cache/archives}/partial "$work/root" || return
  if [[ $release != own ]]; then
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    [[ $mirror ]] || { echo "apt knows no Debian mirror; run apt-get update" >&2; return 1; }
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $release main" \
      >"$work/sources.list"
    apt+=(-o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=/dev/null)
  fi
  # Some of the sources may lack the architecture; the next step tells whether that matters.
  "${apt[@]}" update || true
  "${apt[@]}" install --download-only --no-install-recommends "$@" || return
  for package in "$work"/cache/archives/*.deb; do
    dpkg-deb --extract "$package" "$work/root" || return
  done
  # Newer releases leave this link to a package that nothing here needs.
  [[ -e $work/root/lib ]] || ln -s usr/lib "$work/root/lib" || return
  mv "$work/root" "$folder" && rm -r "$work"
}
