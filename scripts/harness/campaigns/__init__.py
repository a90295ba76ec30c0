"""The test campaigns behind scripts/torture.  Each one is a sequence of cases."""
