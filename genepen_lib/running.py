"""Whether this process is a kernel of ``genepen run``, and where its progress goes."""

import os
import sys
from typing import TextIO

# Set in such a kernel. In a verification it is JSON that lists all that the kernel may read:
# inputs by path, and other files by name and checksum.
RUN_VARIABLE = "GENEPEN_RUN"


def progress_stream() -> TextIO:
    """Standard error, except where Jupyter would show it as an error."""
    is_in_jupyter = "ipykernel" in sys.modules and RUN_VARIABLE not in os.environ
    return sys.stdout if is_in_jupyter else sys.stderr
