! Module and contained procedures, formatted I/O, and STOP.
module physics
contains
    subroutine advance(x)
        real, intent(inout) :: x
        x = x + 1
    end subroutine
end module

program solver
    use physics
    real :: x = 0
    integer :: i
    do i = 1, 1000
        call advance(x)
    end do
    call finish()
contains
    subroutine finish()
        open (10, file='result.data')
        write (10, '(F8.1)') x
        close (10)
        stop
    end subroutine
end program
