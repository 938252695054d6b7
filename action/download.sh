#!/usr/bin/env bash
# Downloads the archive of the release that the action is used at. If there is none it sets no output, and the action builds.
set -euo pipefail
[[ ${ACTION_REF:-} =~ ^v[0-9][0-9A-Za-z.+-]*$ && -n ${ACTION_REPOSITORY:-} ]] || exit 0

case $RUNNER_OS in
Linux) system=linux format=tar.gz suffix= ;;
macOS) system=darwin format=tar.gz suffix= ;;
Windows) system=windows format=zip suffix=.exe ;;
*) exit 0 ;;
esac
case $RUNNER_ARCH in
X64) processor=amd64 ;;
ARM64) processor=arm64 ;;
*) exit 0 ;;
esac
name=kubetaint_${ACTION_REF#v}_${system}_$processor
archive=$name.$format

folder=$(mktemp -d "$RUNNER_TEMP/kubetaint-release.XXXXXX")
cd "$folder"
for file in checksums.txt "$archive"; do
  if ! curl --fail --silent --location --retry 2 --max-time 300 --output "$file" "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF/$file"; then
    echo "No $file could be had for $ACTION_REF, so kubetaint is built from its source."
    exit 0
  fi
done

sum() { if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi; }
expected=$(awk -v file="$archive" '$2 == file || $2 == "*" file { print $1 }' checksums.txt)
if [[ $(sum <"$archive" | cut -d' ' -f1) != "$expected" ]]; then
  echo "::error title=kubetaint::$archive does not have the checksum that the release's checksums.txt gives"
  exit 2
fi
if [[ $format == zip ]]; then unzip -q "$archive"; else tar -xzf "$archive"; fi
echo "binary=$folder/$name/kubetaint$suffix" >>"$GITHUB_OUTPUT"
