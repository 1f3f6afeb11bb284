"""Column mode at run time: a script's formula, and the Arrow kernels that evaluate it."""
