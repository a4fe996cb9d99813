! Prints a hash of each kernel's result. Flang contracts by default.
module kernels
  implicit none
  integer, parameter :: m = 520
contains
  subroutine stored(a, b, c, y)
    real(8) :: a(m, m), b(m, m), c(m, m), y(m, m)
    real(8), save :: t(m, m)
    integer :: i, j
    do j = 1, m
      do i = 1, m
        t(i, j) = a(i, j) * b(i, j)
      end do
    end do
    do j = 1, m
      do i = 1, m
        y(i, j) = t(i, j) - c(i, j)
      end do
    end do
  end subroutine

  subroutine product(a, b, c, y)
    real(8) :: a(m, m), b(m, m), c(m, m), y(m, m)
    integer :: i, j, k
    do i = 1, m
      do j = 1, m
        y(i, j) = c(i, j) * 0.3d0
        do k = 1, m
          y(i, j) = y(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine

  subroutine outer(a, b, c, y)
    real(8) :: a(m, m), b(m, m), c(m, m), y(m, m)
    integer :: i, j
    do i = 1, m
      do j = 1, m
        y(i, j) = c(i, j) - a(i, 1) * b(i, 1) + a(j, 2) * b(j, 2)
      end do
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  real(8), save :: a(m, m), b(m, m), c(m, m), y(m, m)
  integer :: i, j
  do j = 1, m
    do i = 1, m
      a(i, j) = 1d0 / (mod(i * j, 97) + 3)
      b(i, j) = 1d0 / (mod(i * j + i, 89) + 7)
      c(i, j) = 1d0 / (mod(i * j + j, 83) + 11)
    end do
  end do
  call stored(a, b, c, y)
  write (0, *) iparity(transfer(y, [0_8]))
  call product(a, b, c, y)
  write (0, *) iparity(transfer(y, [0_8]))
  call outer(a, b, c, y)
  write (0, *) iparity(transfer(y, [0_8]))
end program
