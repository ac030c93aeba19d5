"""The way from users' arrays to the C library's.

`conversion` turns lists, data frames and the like into arrays. `frameworks` and `memory` find where
an array's items are, and `items` describes them for C. `call` and `batch` gather the arrays of one
call, and order it on a stream.
"""
