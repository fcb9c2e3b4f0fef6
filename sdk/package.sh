#!/usr/bin/env bash
# package.sh ARCHIVE FOLDER: makes a Debian package of the SDK's archive there, and prints its path.
set -euo pipefail
archive=$(realpath "$1") folder=$(realpath "$2")

# What dpkg-shlibdeps cannot see.
depends=(
  libabsl-dev libprotobuf-dev protobuf-compiler libgoogle-glog-dev # What the headers include.
  libdlpack-dev libegl-dev libgles-dev opencl-c-headers
  libegl1 libgles2 libgl1-mesa-dri                                 # Opened at run time.
  'ocl-icd-libopencl1 | libopencl1' 'pocl-opencl-icd | opencl-icd' # Likewise.
  "libavdevice$(pkg-config --modversion libavdevice | cut -d. -f1)" # Likewise, for a camera.
  fonts-dejavu-core                                                # For text.
  python3 ca-certificates                                          # For weft-fetch.
  graphviz                                                         # For `weft draw`.
)

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
umask 022
tree=debian/weft
mkdir -p $tree/DEBIAN $tree/usr
tar -xf "$archive" -C $tree/usr --no-same-owner
version=$(sed -n 's/^Version: //p' $tree/usr/lib/pkgconfig/weft.pc)
library=$tree/usr/lib/libweft.so.$version
strip --strip-unneeded $tree/usr/bin/weft "$library"

gpl=$'\nThe text of the GPL, version 3, is in /usr/share/common-licenses/GPL-3.\n'
cat $tree/usr/share/doc/weft/{NOTICE,LICENSE} - <<<"$gpl" >$tree/usr/share/doc/weft/copyright
echo 'activate-noawait ldconfig' >$tree/DEBIAN/triggers
echo "libweft $(readlink $tree/usr/lib/libweft.so | cut -d. -f3) weft (>= $version)" >$tree/DEBIAN/shlibs
echo 'Source: weft' >debian/control
linked=$(dpkg-shlibdeps --warnings=0 -O -xweft $tree/usr/bin/weft "$library")
architecture=$(dpkg --print-architecture)
cat >$tree/DEBIAN/control <<END
Package: weft
Version: $version
Architecture: $architecture
Maintainer: The Weft project
Section: devel
Priority: optional
Installed-Size: $(du -sk $tree/usr | cut -f1)
Depends: ${linked#shlibs:Depends=}$(printf ', %s' "${depends[@]}")
Suggests: g++, cmake, pkgconf, libgmock-dev, libeigen3-dev, libopencv-dev
Description: dataflow graphs over tensors on the CPU, OpenGL ES and OpenCL
 Weft runs graphs of calculators that are written in MediaPipe's format. This
 has the weft command, the library, its headers and some ready graphs.
END
(cd $tree && find usr -type f -exec md5sum {} + | sort -k2 >DEBIAN/md5sums)

package=$folder/weft_${version}_$architecture.deb
dpkg-deb --root-owner-group --build $tree "$package" >/dev/null
echo "$package"
