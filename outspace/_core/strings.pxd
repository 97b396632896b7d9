from libcpp.vector cimport vector

ctypedef vector[char] Bytes  # UTF-8
