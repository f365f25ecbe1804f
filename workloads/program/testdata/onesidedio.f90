! Windows and files from Fortran, whose addresses, offsets, strings and logicals all differ from C's.
program onesidedio
  use mpi
  implicit none
  integer :: rank, ranks, next, e

  call MPI_Init(e)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, e)
  next = mod(rank + 1, ranks)
  call windows()
  call allocated_window()
  call files()
  call MPI_Finalize(e)

contains

  subroutine show(label, values)
    character(*), intent(in) :: label
    integer, intent(in) :: values(:)
    integer :: everyones(size(values), ranks)
    call MPI_Gather(values, size(values), MPI_INTEGER, everyones, size(values), MPI_INTEGER, 0, MPI_COMM_WORLD, e)
    if (rank == 0) print '(a, ":", *(1x, i0))', label, everyones
  end subroutine

  subroutine windows()
    integer(MPI_ADDRESS_KIND), parameter :: first = 0, second = 1, third = 2
    integer(MPI_ADDRESS_KIND) :: bytes, unit
    integer, allocatable, volatile :: cells(:) ! MPICH 4.0 misplaces a window that is not aligned to 16 bytes
    integer, volatile :: got(2), one
    integer :: window, world, before, after, length, request
    logical :: found, done
    character(MPI_MAX_OBJECT_NAME) :: name

    allocate(cells(3), source=10 * rank)
    one = 1
    call MPI_Win_create(cells, 12_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window, e)
    call MPI_Win_get_attr(window, MPI_WIN_SIZE, bytes, found, e)
    call MPI_Win_get_attr(window, MPI_WIN_DISP_UNIT, unit, found, e)
    call MPI_Win_set_name(window, 'cells  ', e)
    call MPI_Win_get_name(window, name, length, e)
    call show('window', [int(bytes), int(unit), length, len_trim(name), merge(1, 0, found)])

    call MPI_Win_fence(MPI_MODE_NOPRECEDE, window, e)
    call MPI_Put(rank, 1, MPI_INTEGER, next, first, 1, MPI_INTEGER, window, e)
    call MPI_Accumulate(rank, 1, MPI_INTEGER, 0, second, 1, MPI_INTEGER, MPI_SUM, window, e)
    call MPI_Get(got, 1, MPI_INTEGER, next, third, 1, MPI_INTEGER, window, e)
    call MPI_Win_fence(MPI_MODE_NOSUCCEED, window, e)
    call show('fenced', [cells, got(1)])
    call MPI_Barrier(MPI_COMM_WORLD, e)

    call MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, window, e)
    call MPI_Fetch_and_op(one, got(1), MPI_INTEGER, next, third, MPI_SUM, window, e)
    call MPI_Win_flush(next, window, e)
    call MPI_Rget(got(2), 1, MPI_INTEGER, next, third, 1, MPI_INTEGER, window, request, e)
    call MPI_Wait(request, MPI_STATUS_IGNORE, e)
    call MPI_Win_unlock(next, window, e)
    call show('locked', got)
    call MPI_Barrier(MPI_COMM_WORLD, e)

    call MPI_Win_get_group(window, world, e)
    call MPI_Group_incl(world, 1, [mod(rank + ranks - 1, ranks)], before, e)
    call MPI_Group_incl(world, 1, [next], after, e)
    call MPI_Win_post(before, 0, window, e)
    call MPI_Win_start(after, 0, window, e)
    call MPI_Put(one, 1, MPI_INTEGER, next, second, 1, MPI_INTEGER, window, e)
    call MPI_Win_complete(window, e)
    done = .false.
    do while (.not. done)
      call MPI_Win_test(window, done, e)
    end do
    call MPI_Win_free(window, e)
    call show('posted', [cells, merge(1, 0, window == MPI_WIN_NULL)])
  end subroutine

  subroutine allocated_window()
    use iso_c_binding
    integer(MPI_ADDRESS_KIND) :: address
    integer, pointer, volatile :: cell
    integer :: window

    call MPI_Win_allocate(16_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, address, window, e)
    call c_f_pointer(transfer(address, c_null_ptr), cell)
    call MPI_Win_fence(0, window, e)
    call MPI_Put(rank, 1, MPI_INTEGER, next, 0_MPI_ADDRESS_KIND, 1, MPI_INTEGER, window, e)
    call MPI_Win_fence(0, window, e)
    call show('allocated', [cell])
    call MPI_Win_free(window, e)
  end subroutine

  subroutine files()
    integer(MPI_OFFSET_KIND) :: bytes, start, position
    integer, volatile :: got(4)
    integer :: file, strided, etype, filetype, request, count, class, status(MPI_STATUS_SIZE)
    logical :: atomic
    character(MPI_MAX_DATAREP_STRING) :: representation

    call MPI_File_open(MPI_COMM_WORLD, 'numbers  ', MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file, e)
    call MPI_Type_vector(2, 1, ranks, MPI_INTEGER, strided, e)
    call MPI_Type_commit(strided, e)
    call MPI_File_set_view(file, 4_MPI_OFFSET_KIND * rank, MPI_INTEGER, strided, 'native ', MPI_INFO_NULL, e)
    call MPI_File_write_all(file, [rank, 100 + rank], 2, MPI_INTEGER, status, e)
    call MPI_Get_count(status, MPI_INTEGER, count, e)
    call MPI_File_get_position(file, position, e)
    call MPI_File_get_view(file, start, etype, filetype, representation, e)
    call MPI_File_set_atomicity(file, .true., e)
    call MPI_File_get_atomicity(file, atomic, e)
    call show('written', [count, int(position), int(start), merge(1, 0, representation == 'native'), merge(1, 0, atomic)])
    call MPI_File_close(file, e)

    call MPI_File_open(MPI_COMM_WORLD, 'numbers', MPI_MODE_RDONLY, MPI_INFO_NULL, file, e)
    call MPI_File_get_size(file, bytes, e)
    call MPI_File_read_ordered(file, got(1), 1, MPI_INTEGER, MPI_STATUS_IGNORE, e)
    call MPI_File_iread_at(file, 4_MPI_OFFSET_KIND * next, got(2), 1, MPI_INTEGER, request, e)
    call MPI_Wait(request, status, e)
    call MPI_File_seek(file, -4_MPI_OFFSET_KIND * (rank + 1), MPI_SEEK_END, e)
    call MPI_File_read_all_begin(file, got(3), 1, MPI_INTEGER, e)
    call MPI_File_read_all_end(file, got(3), status, e)
    call MPI_File_close(file, e)
    call show('read', [int(bytes), got(1:3), merge(1, 0, file == MPI_FILE_NULL)])

    if (rank == 0) call MPI_File_delete('numbers ', MPI_INFO_NULL, e)
    call MPI_Barrier(MPI_COMM_WORLD, e)
    call MPI_File_open(MPI_COMM_WORLD, 'numbers', MPI_MODE_RDONLY, MPI_INFO_NULL, file, count)
    call MPI_Error_class(count, class, e)
    call show('deleted', [merge(1, 0, class == MPI_ERR_NO_SUCH_FILE)])
  end subroutine
end program
