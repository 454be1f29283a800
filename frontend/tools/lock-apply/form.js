import "../../lock/key-file.js";
