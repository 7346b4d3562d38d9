# Sourced before the project's test command, with $hooks naming this folder. Every list is
# added to, so that the project's own settings stay.

# A shim for a program that is not installed would make scripts believe that it is.
command -v go >/dev/null && PATH="$hooks/go:$PATH"
command -v node >/dev/null && PATH="$hooks/node:$PATH"
export PATH

# pytest finds its plugin on PYTHONPATH. A command that sets its own still writes the XML.
export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$hooks/pytest"
export PYTEST_ADDOPTS="${PYTEST_ADDOPTS-} --continue-on-collection-errors -o junit_family=xunit1 --junitxml=\"$hooks/pytest.xml\""

# Bun takes off only the quotes that are around a whole word.
export BUN_OPTIONS="${BUN_OPTIONS:+$BUN_OPTIONS }--reporter=junit \"--reporter-outfile=$hooks/bun/report.xml\" \"--preload=$hooks/bun/preload.cjs\""
