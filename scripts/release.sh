#!/bin/sh
# Builds the release: an archive for each target, an npm package that holds them all, and SHA256SUMS.
# The same source and Go version give the same bytes on any machine.
#
#   scripts/release.sh [-o FOLDER] [OS/ARCH ...]     by default, dist/ and all six targets
set -eu

fail() {
	echo "release: $1" >&2
	exit "${2:-1}"
}

# The README's links lead to these.
copy_manual() {
	cp -R LICENSE README.md CHANGELOG.md CONTRIBUTING.md docs examples "$1"
}

root=$(cd "$(dirname "$0")/.." && pwd)
all="linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64"
max_bytes=20000000
out=$root/dist
if [ "${1-}" = -o ] && [ $# -ge 2 ]; then
	out=$2
	shift 2
fi
targets=${*:-$all}
for target in $targets; do
	case " $all " in
	*" $target "*) ;;
	*) fail "unknown target $target; usage: release.sh [-o FOLDER] [TARGET ...], with targets from: $all" 2 ;;
	esac
done
mkdir -p "$out"
out=$(cd "$out" && pwd)
cd "$root"
version=$(sed -n 's/^const Version = "\(.*\)"$/\1/p' plugin/plugin.go)
[ -n "$version" ] || fail "plugin/plugin.go has no Version"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
# Whatever the builder's own settings say, these decide the bytes.
export CGO_ENABLED=0 GOFLAGS=-mod=readonly GOWORK=off GOAMD64=v1 GOARM64=v8.0 GOEXPERIMENT='' GOFIPS140=off LC_ALL=C
GOOS='' GOARCH='' go build -o "$work/pack" ./scripts/pack
npm=$work/package
mkdir "$npm" "$work/out"

for target in $targets; do
	os=${target%/*} arch=${target#*/} program=ralph-loop format=tar.gz
	[ "$os" != windows ] || program=ralph-loop.exe format=zip
	name=ralph-loop_${version}_${os}_$arch
	mkdir -p "$work/$name" "$npm/bin/$os-$arch"
	GOOS=$os GOARCH=$arch scripts/build.sh -o "$work/$name/$program" ./cmd/ralph-loop
	bytes=$(($(wc -c <"$work/$name/$program")))
	[ "$bytes" -lt "$max_bytes" ] || fail "the $target binary has $bytes bytes, and must stay under $max_bytes; look for a new import"
	echo "$target: $bytes bytes"
	chmod +x "$work/$name/$program"
	copy_manual "$work/$name"
	"$work/pack" "$work/out/$name.$format" "$work/$name"
	cp "$work/$name/$program" "$npm/bin/$os-$arch"
done

copy_manual "$npm"
cp scripts/npm/ralph-loop.js "$npm/bin"
chmod +x "$npm/bin/ralph-loop.js"
sed "s/\"0.0.0\"/\"$version\"/" scripts/npm/package.json >"$npm/package.json"
# On npm, the name ralph-loop is another project's.
"$work/pack" "$work/out/ralph-loop-bin-$version.tgz" "$npm"

cd "$work/out"
if command -v sha256sum >/dev/null; then sha256sum ralph-loop*; else shasum -a 256 ralph-loop*; fi >SHA256SUMS
cp ./* "$out"
echo "In $out:"
cat SHA256SUMS
