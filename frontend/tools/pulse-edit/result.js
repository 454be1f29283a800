import "../../js/pulse-reading.js";
import "../../js/video-pair.js";
