! Passes whole arrays and sections to one nest, and writes a checksum of the bits to standard error.
module kernels
contains
  subroutine add(a, b)
    real(8) :: a(:, :), b(:, :)
    integer :: i, j
    do i = 1, size(a, 1)
      do j = 1, size(a, 2)
        a(i, j) = a(i, j) / 2 + b(i, j)
      end do
    end do
  end subroutine

  subroutine add_leading(m, n, a, b, ld)
    integer :: m, n, ld, i, j
    real(8) :: a(ld, *), b(ld, *)
    do i = 1, m
      do j = 1, n
        a(i, j) = a(i, j) / 2 + b(i, j)
      end do
    end do
  end subroutine
end module

program sections
  use kernels
  real(8), allocatable :: a(:, :), b(:, :)
  integer :: i, n
  ! The compiler must not know which procedure is called, or it would see the strides.
  procedure(add), pointer :: called
  procedure(add_leading), pointer :: leading
  called => add
  leading => add_leading
  if (command_argument_count() > 0) leading => null()
  if (command_argument_count() > 0) called => null()
  n = 1100 + command_argument_count()
  a = reshape([(mod(i, 17) / 3d0, i = 1, n * n)], [n, n])
  b = reshape([(mod(i, 23) / 7d0, i = 1, n * n)], [n, n])
  call called(a, b)
  call called(a(3:900, 2:n:2), b(5:902, 1:n / 2))
  call called(a(1:n:2, :), b(1:n / 2, :))
  call called(a(:, n:1:-1), b)
  call called(a(n:1:-1, :), b)
  call called(a(:, 1:0), b(:, 1:0))
  call leading(900, n, a, b, n)
  ! Here the columns run into each other.
  call leading(n, n, a, b, 700)
  write (0, *) iparity(transfer(a, [0_8]))
end program
