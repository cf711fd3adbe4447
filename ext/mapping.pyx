from libc.errno cimport errno
from posix.mman cimport MAP_FAILED, MAP_FIXED, MAP_SHARED, PROT_READ, mmap
from posix.types cimport off_t

import os


def map_over(const unsigned char[::1] pages, int file, off_t offset):
    """Put part of a file in the place of some pages of a mapping. Python's mmap cannot choose its address."""
    cdef int code
    if mmap(<void *> &pages[0], pages.shape[0], PROT_READ, MAP_SHARED | MAP_FIXED, file, offset) == MAP_FAILED:
        code = errno
        raise OSError(code, os.strerror(code))
