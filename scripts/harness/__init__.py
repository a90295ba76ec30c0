"""What the scripts and the compile-and-run tests share."""
