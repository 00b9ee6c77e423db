"""The sample that `demo` builds: a small shop with real faults, put through the real pipeline."""
