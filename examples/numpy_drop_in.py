"""Plain NumPy. With the drop-in preloaded, it multiplies on the devices if they are faster.

LD_PRELOAD=libclquilt_blas.so.0 CLQUILT_LOG=info python3 numpy_drop_in.py
"""

import sys

import numpy as np


def main() -> None:
    """Multiply small integers, whose products are exact in any order."""
    generator = np.random.default_rng(1)
    a, b = generator.integers(-3, 4, (2, 1500, 1500))
    x = generator.integers(1, 10, 1500)
    c = a.astype(np.float64) @ b.astype(np.float64)
    if not np.array_equal(c.astype(np.int64) @ x, a @ (b @ x)):
        sys.exit("the product is wrong")
    print("the product is exact")


if __name__ == "__main__":
    main()
