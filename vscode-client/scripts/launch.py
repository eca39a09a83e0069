"""Starts the bundled Redline. Run it with -I -S, which shut out all other packages.

With --probe it prints the interpreter's path, if the bundle fits it, and does nothing else.
"""

import os
import site
import sys
from importlib.machinery import EXTENSION_SUFFIXES

here = os.path.dirname(os.path.abspath(__file__))
library = os.path.join(here, "lib")

if not os.path.exists(os.path.join(library, "xxhash", "_xxhash" + EXTENSION_SUFFIXES[0])):
    with open(os.path.join(here, "pythons.txt")) as versions:
        sys.exit(f"Redline needs CPython {versions.read()}, and {sys.executable} is not one.")

if sys.argv[1:] == ["--probe"]:
    # Not a shim's or a virtual environment's path, which depend on the folder or may be deleted.
    sys.stdout.buffer.write(os.fsencode(getattr(sys, "_base_executable", sys.executable)))
else:
    site.addsitedir(library)
    from redline.cli.main import main

    sys.exit(main())
