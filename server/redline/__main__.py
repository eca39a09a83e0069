"""Runs the `redline` command as `python -m redline`."""

from redline.cli.main import main

raise SystemExit(main())
