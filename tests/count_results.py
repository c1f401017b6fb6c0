"""Prints one line that counts the test cases in the JUnit files of a Meson log directory."""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    return "passed" if case.find("skipped") is None else "skipped"


def count(logs: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for case in ElementTree.parse(logs / "testlog.junit.xml").iter("testcase"):
        # To Meson a pytest suite is one case. Its own file has the real ones, unless pytest died.
        detail = logs / f"pytest-{case.get('name', '').split()[-1]}.xml"
        cases = list(ElementTree.parse(detail).iter("testcase")) if detail.is_file() else []
        outcomes = [outcome(each) for each in cases]
        if not outcomes or (outcome(case) == "failed" and "failed" not in outcomes):
            outcomes.append(outcome(case))
        counts.update(outcomes)
    return counts


if __name__ == "__main__":
    totals = count(Path(sys.argv[1]))
    skipped = f", {totals['skipped']} skipped" if totals["skipped"] else ""
    print(f"{totals['passed']} passed, {totals['failed']} failed{skipped}")
