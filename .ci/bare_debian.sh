#!/usr/bin/env bash
# bare_debian.sh RELEASE FOLDER
#
# Follows the README in a fresh clone of HEAD on a bare Debian 12 or 13, and makes a package there.
# Then installs that package on a second bare system, and runs the mosaic with it. Needs root.
# FOLDER/debian-RELEASE keeps the downloads and Bazel's cache, so a second run is quicker.
set -euo pipefail
case $1 in
  12) suite=bookworm ;;
  13) suite=trixie ;;
  *) echo "dev: the release of Debian must be 12 or 13" >&2 && exit 2 ;;
esac
kept=$(realpath -m "${2:?}/debian-$1")
checkout=$(realpath "$(dirname "$0")/..")
mkdir -p "$kept"/{cache,debs/partial}

# The mounts vanish with the namespace, so that removing a system never reaches into them.
enter() {
  # shellcheck disable=SC2016
  unshare --mount --pid --fork bash -ec '
    mount -t proc proc "$1/proc"
    mount --rbind /sys "$1/sys"
    mount --rbind /dev "$1/dev"
    mount --bind "$2/cache" "$1/root/.cache/weft"
    mount --bind "$2/debs" "$1/var/cache/apt/archives"
    chroot "$1" env -i HOME=/root PATH=/usr/sbin:/usr/bin LANG=C.UTF-8 \
      WEFT_BAZEL_FLAGS="${WEFT_BAZEL_FLAGS:-}" bash -ec "$3"' - "$kept/$1" "$kept" "$2"
}

make_systems() {
  rm -rf --one-file-system "$kept"/{builder,user}
  debootstrap --variant=minbase --cache-dir="$kept/debs" "$suite" "$kept/builder" >/dev/null
  mkdir -p "$kept"/builder/{root/.cache/weft,usr/local/share}
  cp /etc/hosts "$kept/builder/etc/"
  # A network that has its own certificates needs them inside, too.
  if [[ -d /usr/local/share/ca-certificates ]]; then
    cp -r /usr/local/share/ca-certificates "$kept/builder/usr/local/share/"
  fi
  cp -a "$kept/builder" "$kept/user"
}

make_systems
git -c safe.directory='*' clone --quiet "$checkout" "$kept/builder/root/weft"
readme=$kept/builder/root/weft/README.md
mapfile -t commands < <(awk '/^```/ { if (inside++) exit; next } inside' "$readme")
for command in "${commands[@]}" "./dev package /root"; do
  SECONDS=0
  enter builder "cd /root/weft && $command"
  echo "dev: Debian $1 took $SECONDS s for: $command"
done

cp "$kept"/builder/root/weft_*.deb "$kept/user/tmp/"
enter user '
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends /tmp/weft_*.deb >/dev/null
  cd /srv
  weft run /usr/share/weft/graphs/mosaic.pbtxt --input /usr/share/weft/graphs/photos/chelsea.png \
    --output mosaic.png'
cmp "$kept/user/srv/mosaic.png" "$kept/builder/root/weft/mosaic.png"
rm -rf --one-file-system "$kept"/{builder,user}
echo "dev: the README's commands and the package work on a bare Debian $1"
