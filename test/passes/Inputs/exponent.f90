subroutine raise(n, x, exponent)
  integer :: n, row, column
  real(8) :: x(1000, 1000), exponent
  do row = 1, n
    do column = 1, n
      x(row, column) = x(row, column)**exponent
    end do
  end do
end subroutine
