import "../../report/slider.js";
