import "../../js/pulse-reading.js";
