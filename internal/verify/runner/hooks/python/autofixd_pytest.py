"""Reports each test of a pytest call, and runs only the selected files."""

from __future__ import annotations

import os
from pathlib import Path

import pytest
from autofixd_call import HOOKS, Call, selection

NO_TESTS_COLLECTED = 5


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    if config.option.xmlpath == str(HOOKS / "pytest.xml"):
        config.option.xmlpath = None
    if hasattr(config, "workerinput"):  # Under xdist the workers collect and the parent reports.
        config.pluginmanager.register(Selector())
    elif "AUTOFIXD_IN_RUNNER" not in os.environ:
        os.environ["AUTOFIXD_IN_RUNNER"] = "1"
        config.option.maxfail = 0
        config.pluginmanager.register(Selector())
        config.pluginmanager.register(Reporter(config.rootpath))


def skip_reason(report: pytest.TestReport) -> str:
    if hasattr(report, "wasxfail"):
        return f"expected to fail {report.wasxfail}".strip()
    return report.longrepr[2] if isinstance(report.longrepr, tuple) else ""


class Selector:
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        files = selection()
        if files:
            items[:] = [item for item in items if str(config.rootpath / item.nodeid.split("::")[0]) in files]


class Reporter:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.phases: dict[str, list[pytest.TestReport]] = {}
        self.call = Call("pytest")

    def record(self, nodeid: str, status: str, output: str) -> None:
        file, _, name = nodeid.partition("::")
        self.call.record(str(self.root / file), [name] if name else [], status, output)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.record(report.nodeid, "unloaded", report.longreprtext)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.phases.setdefault(report.nodeid, []).append(report)
        if report.when in ("setup", "call"):
            return
        phases = self.phases.pop(report.nodeid)
        failures = [phase.longreprtext for phase in phases if phase.failed]
        if failures:
            self.record(report.nodeid, "failed", "\n".join(failures))
        elif any(phase.skipped or hasattr(phase, "wasxfail") for phase in phases):
            self.record(report.nodeid, "skipped", "".join(map(skip_reason, phases)))
        else:
            self.record(report.nodeid, "passed", "")

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        status = int(session.exitstatus)
        self.call.end(0 if status == NO_TESTS_COLLECTED else status)
        session.exitstatus = 0
