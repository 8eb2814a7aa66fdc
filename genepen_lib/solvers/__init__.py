"""Arrays in, arrays out: penalties, compiled kernels, paths and graph searches."""
