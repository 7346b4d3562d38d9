# Python finds sitecustomize, and pytest its plugin, on PYTHONPATH. Under a command that sets
# its own, pytest still writes the XML.
export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$hooks/python"
export AUTOFIXD_BYTECODE="$HOME/.cache/python-bytecode"
PYTEST_ADDOPTS="${PYTEST_ADDOPTS-} --continue-on-collection-errors -o junit_family=xunit1"
export PYTEST_ADDOPTS="$PYTEST_ADDOPTS --junitxml=\"$hooks/pytest.xml\""
