/* Lets a program steer its own recording. Link with -ltha; see libtha(7). */
#ifndef THA_H
#define THA_H

#ifdef __cplusplus
extern "C" {
#endif

/* Stops and restarts recording, in all threads. Calls do not nest: the last one counts. */
void tha_pause(void);
void tha_resume(void);

/* Puts a label on the calling thread's timeline. The text is copied. */
void tha_mark(const char *label);

#ifdef __cplusplus
}
#endif

#endif
