# Sourced by a shim: sets $hooks, and $real to the program that the shim stands before.
hooks=${0%/*/*}
real=
IFS=:
for folder in $PATH; do
  if [ "$folder" != "${0%/*}" ] && [ -f "$folder/${0##*/}" ] && [ -x "$folder/${0##*/}" ]; then
    real=$folder/${0##*/}
    break
  fi
done
unset IFS
