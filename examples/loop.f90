! A falling body at 100 Hz in real time, through iso_c_binding. Fortran has no unsigned integers, so
! times here stay below 2**63 seconds.
program loop
    use, intrinsic :: iso_c_binding
    implicit none

    type, bind(c) :: pair
        integer(c_int64_t) :: secs, nanos
    end type

    type, bind(c) :: simtick_step
        type(pair) :: time, lag
        integer(c_int64_t) :: due, skipped, token
        integer(c_int32_t) :: cause
        integer(c_int8_t) :: overrun, reserved(3)
        type(pair) :: work
    end type

    integer(c_int32_t), parameter :: ok = 0, cause_limit = 3

    interface
        integer(c_int32_t) function simtick_ticker_new_periodic(period, ticker) bind(c)
            import
            type(pair), value :: period
            type(c_ptr), intent(out) :: ticker
        end function

        integer(c_int32_t) function simtick_pacer_new(ticker, start, pacer) bind(c)
            import
            type(c_ptr), value :: ticker
            type(pair), value :: start
            type(c_ptr), intent(out) :: pacer
        end function

        integer(c_int32_t) function simtick_pacer_wait(pacer, limit, timeout, step) bind(c)
            import
            type(c_ptr), value :: pacer
            type(pair), intent(in), optional :: limit, timeout
            type(simtick_step), intent(out) :: step
        end function

        real(c_double) function simtick_time_to_secs(time) bind(c)
            import
            type(pair), value :: time
        end function

        subroutine simtick_pacer_free(pacer) bind(c)
            import
            type(c_ptr), value :: pacer
        end subroutine

        subroutine simtick_ticker_free(ticker) bind(c)
            import
            type(c_ptr), value :: ticker
        end subroutine
    end interface

    type(c_ptr) :: ticker, pacer
    type(simtick_step) :: step
    real(c_double) :: time

    if (simtick_ticker_new_periodic(pair(0, 10000000), ticker) /= ok) error stop "no ticker"
    if (simtick_pacer_new(ticker, pair(0, 0), pacer) /= ok) error stop "no pacer"
    do
        if (simtick_pacer_wait(pacer, limit=pair(0, 50000000), step=step) /= ok) error stop "no step"
        if (step%cause == cause_limit) exit
        time = simtick_time_to_secs(step%time)
        print "(a, f4.2, a, f6.4, a)", "tick at ", time, " s, fallen ", 9.81_c_double * time**2 / 2, " m"
    end do
    call simtick_pacer_free(pacer)
    call simtick_ticker_free(ticker)
end program
