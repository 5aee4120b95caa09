# shellcheck shell=bash
# Sourced by bin/parity and bin/test. Once everything is in place, nothing here starts a process.

root=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd -P)
venv=$root/.venv
ruby_packages="ruby ruby-dev ruby-bundler build-essential"

say() { printf '%s\n' "$*" >&2; }
die() { say "error: $*"; exit 3; }
has() { command -v "$1" >/dev/null; }
in_ci() { [[ -n ${CI:-} && $CI != 0 && $CI != [Ff]alse ]]; }
recorded() { [[ -f $1 && $(<"$1") == "$2" ]]; }

# Succeeds only as root, on a system with apt.
apt_install() {
  [[ $EUID == 0 ]] && has apt-get || return 1
  say "Installing $* with apt."
  local apt=(apt-get -qq -o Acquire::Retries=0 -o Acquire::http::Timeout=10)
  { "${apt[@]}" update; DEBIAN_FRONTEND=noninteractive "${apt[@]}" install -y "$@"; } >"${TMPDIR:-/tmp}/parity-apt.$$" 2>&1
  local status=$?
  [[ $status != 0 ]] && in_ci && tail -n 20 "${TMPDIR:-/tmp}/parity-apt.$$" >&2
  rm -f "${TMPDIR:-/tmp}/parity-apt.$$"
  return $status
}

create_venv() {
  local python
  for python in "${PYTHON:-python3}" python3.{11,12,13,14} python; do
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || continue
    "$python" -m venv --clear "$venv" >/dev/null 2>&1 && return
    apt_install python3-venv && "$python" -m venv --clear "$venv" && return
    die "$python cannot create $venv. On Debian or Ubuntu: sudo apt-get install python3-venv"
  done
  die "Python 3.11 or later is needed. Install it, or name it in \$PYTHON."
}

# Installs the named files of requirements/ into .venv, and the project itself.
setup_python() {
  local pip=("$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-deps) group wanted
  # A virtual environment holds absolute paths, so a checkout that has moved needs a new one.
  if [[ ! -x $venv/bin/python ]] || ! recorded "$venv/.home" "$root"; then
    create_venv
    printf '%s\n' "$root" >"$venv/.home"
  fi
  for group; do
    wanted=$(<"$root/requirements/$group.txt")
    recorded "$venv/.$group" "$wanted" && continue
    say "Installing requirements/$group.txt into .venv."
    "${pip[@]}" -r "$root/requirements/$group.txt" >&2 || die "pip could not install requirements/$group.txt."
    printf '%s\n' "$wanted" >"$venv/.$group"
  done
  wanted=$(<"$root/pyproject.toml")
  recorded "$venv/.project" "$wanted" && return
  "${pip[@]}" --no-build-isolation --editable "$root" >&2 || die "pip could not install the project."
  # As a wheel would be: where PYTHONDONTWRITEBYTECODE is set, every start would compile them again.
  "$venv/bin/python" -m compileall -q "$root/harness" "$root/python_impl"
  printf '%s\n' "$wanted" >"$venv/.project"
}

can_build_gems() {
  has ruby && has bundle && has make && has cc && ruby -e '
    exit (RUBY_VERSION.split(".").map(&:to_i) <=> [3, 1]) >= 0 && File.exist?("#{RbConfig::CONFIG["rubyhdrdir"]}/ruby.h")'
}

# Installs the Gemfile of a folder into its vendor/bundle. On failure, $no_ruby says why.
install_gems() {
  local folder=$1 cache=${PARITY_GEM_CACHE:-$root/../shared/gems} marker=$1/vendor/bundle/.installed wanted
  wanted="$(command -v ruby) $(<"$folder/Gemfile.lock")"
  has bundle && recorded "$marker" "$wanted" && [[ -f $folder/.bundle/config && ! $(command -v ruby) -nt $marker ]] && return
  # shellcheck disable=SC2086
  if ! can_build_gems && ! { apt_install $ruby_packages && can_build_gems; }; then
    no_ruby="Ruby 3.1+, Bundler or a C compiler is missing (sudo apt-get install $ruby_packages)"
    return 1
  fi
  [[ -d $cache ]] && cache=$(cd "$cache" && pwd) && say "Building the gems into vendor/bundle."
  mkdir -p "$folder/vendor/bundle"
  if ! (
    cd "$folder" || exit
    unset BUNDLE_GEMFILE
    bundle config set --local path vendor/bundle
    bundle config set --local frozen true
    # gcc 15 cannot compile Numo in its default dialect. These flags replace Ruby's own, hence the -O2.
    bundle config set --local build.numo-narray "--with-cflags='-O2 -std=gnu17'"
    export MAKEFLAGS=-j2
    if [[ -d $cache ]]; then
      BUNDLE_CACHE_PATH=$cache BUNDLE_NO_PRUNE=true bundle install --local
    else
      BUNDLE_TIMEOUT=5 bundle install --retry 0
    fi
  ) >"$folder/vendor/install.log" 2>&1; then
    no_ruby="the gems could not be installed (see vendor/install.log, or point PARITY_GEM_CACHE at a folder of them)"
    in_ci && tail -n 20 "$folder/vendor/install.log" >&2
    return 1
  fi
  printf '%s\n' "$(command -v ruby) $(<"$folder/Gemfile.lock")" >"$marker"
}

# Leaves $without empty where Ruby works. Otherwise it holds the options that check Python alone.
setup_ruby() {
  without=()
  install_gems "$root" && return
  in_ci && die "$no_ruby. CI must run Ruby."
  say "Ruby will not run: $no_ruby. Python is checked against the goldens that Rumale recorded."
  without=(--without ruby)
}
