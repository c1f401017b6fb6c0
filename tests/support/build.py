"""Where things are: the build named by THA_TEST_BUILD, else build/ in the source tree."""

import os
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PROGRAMS = SOURCE / "tests" / "programs"

BUILD = Path(os.environ.get("THA_TEST_BUILD", SOURCE / "build")).resolve()
RUNTIME_DIR = BUILD / "libtha" / "runtime"
RUNTIME = RUNTIME_DIR / "libtha.so.0"
THA = BUILD / "libtha" / "cli" / "tha"
THA_GUI = BUILD / "tha-gui" / "tha-gui"
