# Sourced by a shim. begin RUNNER sets $call to a new folder for one call of that runner.
begin() {
  number=1
  until mkdir "$hooks/calls/$number" 2>/dev/null; do
    [ -d "$hooks/calls/$number" ] || exit 1
    number=$((number + 1))
  done
  call=$hooks/calls/$number
  echo "$1" >"$call/runner"
  pwd -P >"$call/dir"
}
