"""`aisafe` whose real filter also whitens a corner, which tells its frames from raw ones.

The filter raises an error while AISAFE_HOME holds a file named `crash`.
"""

import os
import sys
from pathlib import Path

from aisafe_web.main import main

SECRET = "a text that could hold a rate"

if __name__ == "__main__":
    main()
elif "processing.pulse.guard" in sys.modules:  # in a stream's own process
    from processing.pulse.guard import PulseGuard

    _apply = PulseGuard.apply

    def _apply_and_mark(self, frame):
        if Path(os.environ["AISAFE_HOME"], "crash").exists():
            raise ArithmeticError(SECRET)
        protected = _apply(self, frame)
        luma = protected.planes[0].copy()
        luma[:16, :16] = 235
        return protected.with_planes((luma, *protected.planes[1:]))

    PulseGuard.apply = _apply_and_mark
