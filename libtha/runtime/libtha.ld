/* GNU ld script: see libtha(7). */
INPUT(@ANCHOR@ libtha.so.0)
