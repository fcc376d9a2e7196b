"""The evenpca command."""
import os
import signal
import sys
from pathlib import Path


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # which Python ignores, and exec would pass on
    program = str(Path(__file__).with_name("evenpca"))
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
