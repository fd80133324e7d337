"""One training loop for every network and device. It needs only torch and numpy."""
