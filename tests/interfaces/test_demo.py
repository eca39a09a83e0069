import os
import subprocess
import sys

import pexpect

from tests.harness.programs import ROOT

NO_DISPLAY = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}


def test_with_no_display_and_no_terminal_it_ends_by_itself():
    words = [sys.executable, "-m", "tests.demo"]
    options = {"cwd": ROOT, "env": NO_DISPLAY, "stdin": subprocess.DEVNULL, "text": True}
    printed = subprocess.check_output(words, **options)
    assert (printed.count("\naccepted id="), printed.count("refused code=not_found")) == (3, 1)


def test_with_no_display_it_reviews_in_the_terminal():
    with pexpect.spawn(sys.executable, ["-m", "tests.demo"], cwd=ROOT, env=NO_DISPLAY) as demo:
        for key, status in ("y", "accepted"), ("a", "accepted"), ("n", "rejected"):
            demo.expect_exact("[?] more")
            demo.send(key)
            demo.expect_exact(f"{status} id=")
        demo.expect(pexpect.EOF)
