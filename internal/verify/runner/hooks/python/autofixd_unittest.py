"""Reports each test that unittest's runner runs, which Django's also uses, and runs only the selected files."""

from __future__ import annotations

import os
import re
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Callable, Iterator
from unittest import TestCase, TestResult, TestSuite, TextTestRunner

from autofixd_call import Call, selection


@dataclass
class Outcome:
    file: str
    # There are none for a module that stands in for its tests, since it did not load or skipped itself.
    titles: list[str]
    status: str = ""
    output: str = ""


def run(
    plain_run: Callable[[TextTestRunner, TestSuite], TestResult], runner: TextTestRunner, suite: TestSuite
) -> TestResult:
    call = Call("Django" if "django.test.runner" in sys.modules else "unittest")
    files = selection()
    # Without tblib, Django's parallel suite dies at the first failure.
    if hasattr(suite, "subsuites") and (files or not find_spec("tblib")):
        suite = TestSuite(suite.subsuites)
    if files:
        narrow(suite, files)
    runner.failfast = suite.failfast = False
    outcomes = {test.id(): describe(test) for test in leaves(suite)}

    make_result = runner._makeResult
    runner._makeResult = lambda: watch(make_result(), outcomes)
    os.environ["AUTOFIXD_IN_RUNNER"] = "1"
    try:
        result = plain_run(runner, suite)
    finally:
        os.environ.pop("AUTOFIXD_IN_RUNNER", None)
        del runner._makeResult

    settle(result, outcomes)
    for outcome in outcomes.values():
        if outcome.status:
            call.record(outcome.file, outcome.titles, outcome.status, outcome.output)
    call.end(0 if result.wasSuccessful() else 1)
    # The caller makes its exit code of these.
    result.failures, result.errors, result.unexpectedSuccesses = [], [], []
    result.testsRun = max(result.testsRun, 1)
    return result


def leaves(suite: TestSuite | TestCase) -> Iterator[TestCase]:
    if isinstance(suite, TestSuite):
        for test in suite:
            yield from leaves(test)
    else:
        yield suite


def narrow(suite: TestSuite | TestCase, files: list[str]) -> None:
    if isinstance(suite, TestSuite):
        suite._tests = [test for test in suite if isinstance(test, TestSuite) or describe(test).file in files]
        for test in suite:
            narrow(test, files)


def describe(test: TestCase) -> Outcome:
    kind = type(test)
    if kind.__module__ == "unittest.loader":
        return Outcome(file_of_module(test._testMethodName, str(getattr(test, "_exception", ""))), [])
    if hasattr(test, "_dt_test"):
        return Outcome(os.path.realpath(test._dt_test.filename or test.id()), [test.id()])
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or kind.__module__
    return Outcome(os.path.realpath(file), [kind.__qualname__, test.id().split(kind.__qualname__ + ".", 1)[-1]])


def file_of_module(name: str, traceback: str) -> str:
    """Finds a module that is not loaded. Where the command named it, the name is only its last part."""
    path = name.replace(".", "/")
    ends = [path + ".py", path + "/__init__.py"]
    files = [file for file in re.findall(r'File "(.*)"', traceback) if file.endswith("/" + ends[0])]
    files += [os.path.join(folder, end) for folder in sys.path for end in ends]
    return os.path.realpath(next(filter(os.path.isfile, files), ends[0]))


def watch(result: TestResult, outcomes: dict[str, Outcome]) -> TestResult:
    add_success = result.addSuccess

    def add(test: TestCase) -> None:
        outcomes.setdefault(test.id(), describe(test)).status = "passed"
        add_success(test)

    result.addSuccess = add
    return result


def settle(result: TestResult, outcomes: dict[str, Outcome]) -> None:
    """Gives their status to the tests that did not pass. A failure comes last, so that it outweighs a skip."""
    endings = [("skipped", test, reason) for test, reason in result.skipped]
    endings += [("skipped", entry[0], "expected to fail") for entry in result.expectedFailures]
    endings += [("failed", test, "It was expected to fail, and passed.") for test in result.unexpectedSuccesses]
    endings += [("failed", entry[0], entry[1]) for entry in result.failures + result.errors]
    for status, test, output in endings:
        for outcome in concerned(test, outcomes):
            earlier = outcome.output if outcome.status == status == "failed" else ""
            outcome.status = "unloaded" if status == "failed" and not outcome.titles else status
            outcome.output = earlier + output


def concerned(test: TestCase, outcomes: dict[str, Outcome]) -> list[Outcome]:
    """A subtest counts for its test, and `setUpClass (module.Class)` for all tests of the class."""
    test = getattr(test, "test_case", test)
    fixture = None if isinstance(test, TestCase) else re.fullmatch(r"\w+ \((.+)\)", test.id())
    inside = [outcome for name, outcome in outcomes.items() if name.startswith(fixture[1] + ".")] if fixture else []
    return inside or [outcomes.setdefault(test.id(), describe(test))]
