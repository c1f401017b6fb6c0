/* GNU ld script: see libtha(7). */
INPUT(libtha-anchor.o libtha.so.0)
