"""How hot loops are compiled.

Numba's cache notices a change only in a function's own file, so delete `__pycache__` after editing a constant or a
function that is compiled into another file.
"""

from numba import njit

# Without its checks for division by zero, traffic runs about a fifth faster.
compiled = njit(cache=True, error_model="numpy")
