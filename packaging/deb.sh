#!/usr/bin/env bash
# usage: deb.sh BUILD FOLDER
# Packs a built tree into a Debian package in FOLDER, and prints the package's path. It needs no root.
set -euo pipefail
umask 022
here=$(dirname "$(realpath "$0")")
build=$(realpath "$1")
folder=$(realpath "$2")
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

root=debian/tessera
DESTDIR=$PWD/$root cmake --install "$build" --prefix /usr --strip >/dev/null
install -D -m 644 "$here/site.yaml" $root/etc/tessera/site.yaml
gzip -9n $root/usr/share/man/man1/*

version=$($root/usr/bin/tessera --version | cut -d ' ' -f 2)
architecture=$(dpkg --print-architecture)
size=$(du -sk $root | cut -f 1)
install -D -m 644 -t $root/DEBIAN "$here/debian/conffiles"
install -t $root/DEBIAN "$here"/debian/{postinst,prerm}
(cd $root && find usr -type f -exec md5sum {} + | sort -k 2 >DEBIAN/md5sums)
touch debian/control # dpkg-shlibdeps wants one
libraries=$(find $root/usr/{bin,libexec} -type f -exec dpkg-shlibdeps --warnings=0 -O {} + | cut -d = -f 2-)
sed "s/@VERSION@/$version/; s/@ARCHITECTURE@/$architecture/; s/@SIZE@/$size/; s/@LIBRARIES@/$libraries/" \
  "$here/debian/control" >$root/DEBIAN/control

package=$folder/tessera_${version}_$architecture.deb
dpkg-deb --root-owner-group -Zgzip -z6 --build $root "$package" >/dev/null
echo "$package"
