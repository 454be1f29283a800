"""`aisafe` with an off switch for the live filter, which the product lacks: the fastest rate."""

from aisafe_web.main import main
from processing.media.frame import Frame
from processing.pulse.live.protector import Protector
from processing.pulse.tool import FASTEST_BPM

_protect = Protector.protect


def _protect_unless_off(self: Protector, frame: Frame) -> Frame:
    return frame if self._bpm == FASTEST_BPM else _protect(self, frame)


Protector.protect = _protect_unless_off  # a stream's process imports this module again

if __name__ == "__main__":
    main()
