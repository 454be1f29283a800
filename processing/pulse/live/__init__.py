"""The pulse guard on a running camera: the filter, its codec, and a reader that keeps up."""
