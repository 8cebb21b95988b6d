// NumPy transposes each operand of LAPACK with one call of BLAS's copy for each row. On one core that takes
// several times as long as a GPU takes to factor the matrix. So the drop-in has NumPy's copy routines too,
// and shares such a series of calls among threads.
#pragma once

namespace clquilt::dropin {

// Until this is called, no copy starts a thread. So a program that leaves the devices idle gets none.
void allow_copy_threads();

}  // namespace clquilt::dropin
