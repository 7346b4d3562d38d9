"""Loaded by every Python process of the test command. It reports nothing until unittest's runner is imported."""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

import autofixd_bytecode

HERE = os.path.dirname(__file__)


class RunnerFinder:
    def find_spec(self, name: str, path: "list[str] | None" = None, target: object = None) -> "ModuleSpec | None":
        spec = PathFinder.find_spec(name, path) if name == "unittest.runner" else None
        if spec:
            execute = spec.loader.exec_module

            def execute_and_patch(module: ModuleType) -> None:
                execute(module)
                patch(module.TextTestRunner)

            spec.loader.exec_module = execute_and_patch
        return spec


def patch(runner_class: type) -> None:
    plain_run = runner_class.run

    def run(runner: "unittest.TextTestRunner", test: "unittest.TestSuite") -> "unittest.TestResult":
        if "AUTOFIXD_IN_RUNNER" in os.environ:
            return plain_run(runner, test)
        sys.path.append(HERE)  # The project may have replaced the list.
        import autofixd_unittest

        sys.path.pop()
        return autofixd_unittest.run(plain_run, runner, test)

    runner_class.run = run


sys.meta_path.insert(0, RunnerFinder())
if "AUTOFIXD_BYTECODE" in os.environ and sys.version_info >= (3, 7):
    autofixd_bytecode.keep_in(os.environ["AUTOFIXD_BYTECODE"])

# This file hides the installation's own, which must still run.
hidden = PathFinder.find_spec("sitecustomize", [folder for folder in sys.path if folder != HERE])
if hidden and hidden.loader:
    own = sys.modules["sitecustomize"] = ModuleType(hidden.name)
    own.__file__, own.__spec__, own.__path__ = hidden.origin, hidden, hidden.submodule_search_locations or []
    hidden.loader.exec_module(own)
