# Sourced before the project's test command, with $hooks naming this folder. Each folder's
# env.sh adds to the lists that it changes, so that the project's own settings stay.

# shim PROGRAM puts the folder of that name first on PATH. A shim for a program that is not
# installed would make scripts believe that it is.
shim() {
  if command -v "$1" >/dev/null; then export PATH="$hooks/$1:$PATH"; fi
}

for hook in "$hooks"/*/env.sh; do . "$hook"; done
unset -f shim
