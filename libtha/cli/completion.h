/* The shell asks `tha --complete WORD...`, so completion knows whatever this tha does. */
#pragma once

/* Prints what the last of the words after "tha" can be completed to, one a line. Where that is nothing, the shell
 * offers file names. */
void tha_completion_print(char **words, int count);
