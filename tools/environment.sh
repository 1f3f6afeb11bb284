# Sourced by tools/ppl and tools/test, which set $root to the checkout.

# Makes $root/.venv and installs the checkout in it, with extras such as "[dev]".
# Does nothing if that has been done since pyproject.toml last changed.
install_ppl() {
  local stamp="$root/.venv/installed$1.toml"
  cmp -s "$root/pyproject.toml" "$stamp" && return
  echo "Installing ppl$1 in $root/.venv" >&2
  [ -x "$root/.venv/bin/pip" ] || "${PYTHON:-python3}" -m venv "$root/.venv"
  "$root/.venv/bin/pip" install --quiet --disable-pip-version-check --editable "$root$1" >&2
  # pip compiles what it copies, but not a checkout.
  "$root/.venv/bin/python" -m compileall -q "$root/ppl"
  cp "$root/pyproject.toml" "$stamp"
}

# Installs those of tools/debian-packages.txt that are missing.
install_programs() {
  local list="$root/tools/debian-packages.txt" missing=() name sudo=()
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here. The tests need the programs in $list." >&2
    return
  fi
  while read -r name; do
    dpkg-query --show --showformat='${Status}' "$name" 2>/dev/null | grep -q 'ok installed' ||
      missing+=("$name")
  done <"$list"
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}" >&2
  [ "$(id -u)" -eq 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
}
