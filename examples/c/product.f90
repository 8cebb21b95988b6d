! Multiplies Fortran arrays on the devices, through bind(C).
module clquilt
  use, intrinsic :: iso_c_binding
  implicit none

  ! From clquilt.h.
  integer(c_int32_t), parameter :: clq_success = 0, clq_column_major = 102, clq_double = 202, clq_math_default = 301

  interface
    integer(c_int32_t) function clq_context_create(selector, memory_limit, context) bind(C)
      import
      character(kind=c_char), intent(in) :: selector(*)
      integer(c_int64_t), value :: memory_limit
      type(c_ptr), intent(out) :: context
    end function
    integer(c_int32_t) function clq_stream_create(context, device_count, devices, math, flags, stream) bind(C)
      import
      type(c_ptr), value :: context, devices
      integer(c_int64_t), value :: device_count
      integer(c_int32_t), value :: math, flags
      type(c_ptr), intent(out) :: stream
    end function
    integer(c_int32_t) function clq_matrix_borrow(data, type, rows, cols, layout, ld, matrix) bind(C)
      import
      type(c_ptr), value :: data
      integer(c_int32_t), value :: type, layout
      integer(c_int64_t), value :: rows, cols, ld
      type(c_ptr), intent(out) :: matrix
    end function
    integer(c_int32_t) function clq_gemm(stream, alpha, a, b, beta, c) bind(C)
      import
      type(c_ptr), value :: stream, a, b, c
      complex(c_double_complex), intent(in) :: alpha, beta
    end function
    integer(c_int32_t) function clq_matrix_destroy(matrix) bind(C)
      import
      type(c_ptr), value :: matrix
    end function
    integer(c_int32_t) function clq_stream_destroy(stream) bind(C)
      import
      type(c_ptr), value :: stream
    end function
    integer(c_int32_t) function clq_context_destroy(context) bind(C)
      import
      type(c_ptr), value :: context
    end function
    type(c_ptr) function clq_last_error() bind(C)
      import
    end function
    integer(c_size_t) function strlen(text) bind(C)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  subroutine check(status)
    integer(c_int32_t), intent(in) :: status
    character(kind=c_char), pointer :: message(:)
    if (status == clq_success) return
    call c_f_pointer(clq_last_error(), message, [strlen(clq_last_error())])
    print *, message
    error stop 1
  end subroutine

end module

program multiply_arrays
  use clquilt
  implicit none
  integer(c_int64_t), parameter :: m = 300, n = 200, k = 100, packed = 0
  complex(c_double_complex), parameter :: two = 2, zero = 0
  real(c_double), allocatable, target :: a(:, :), b(:, :), c(:, :)
  type(c_ptr) :: context, stream, a_matrix, b_matrix, c_matrix
  integer(c_int64_t) :: i

  allocate (a(m, k), b(k, n), c(m, n))
  a(:, :) = reshape([(real(mod(i, 7_c_int64_t), c_double), i = 1, m * k)], [m, k])
  b(:, :) = reshape([(real(mod(i, 11_c_int64_t), c_double), i = 1, k * n)], [k, n])

  call check(clq_context_create(c_null_char, 0_c_int64_t, context))
  call check(clq_stream_create(context, 0_c_int64_t, c_null_ptr, clq_math_default, 0, stream))
  call check(clq_matrix_borrow(c_loc(a), clq_double, m, k, clq_column_major, packed, a_matrix))
  call check(clq_matrix_borrow(c_loc(b), clq_double, k, n, clq_column_major, packed, b_matrix))
  call check(clq_matrix_borrow(c_loc(c), clq_double, m, n, clq_column_major, packed, c_matrix))

  call check(clq_gemm(stream, two, a_matrix, b_matrix, zero, c_matrix))
  if (.not. all(abs(c - 2 * matmul(a, b)) <= 0)) error stop 'the product is wrong'
  print *, 'the product is exact'

  call check(clq_matrix_destroy(a_matrix))
  call check(clq_matrix_destroy(b_matrix))
  call check(clq_matrix_destroy(c_matrix))
  call check(clq_stream_destroy(stream))
  call check(clq_context_destroy(context))
  deallocate (a, b, c)
end program
