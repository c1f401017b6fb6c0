/* Who probably caused the waits that events do not explain, as in a flood. Those for a lock go to its holders, by
 * the time that each held it while such waits went on. Others go to the threads that ended the waits that were
 * seen. */
#pragma once

#include "analysis/blocking/charges.h"

typedef struct ThaGuesses ThaGuesses;

ThaGuesses *tha_guesses_new(const ThaBlocking *blocking);
void tha_guesses_free(ThaGuesses *guesses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaGuesses, tha_guesses_free)

/* Events explain `time` of an account's waiting, within `span`. */
void tha_guesses_explain(ThaGuesses *guesses, const ThaAccount *account, ThaRange span, double time);
/* One of its waits, not for a lock, was seen to end. */
void tha_guesses_add_culprit(ThaGuesses *guesses, const ThaAccount *account, ThaCulprit culprit);

/* Adds the rest of each account to `charges`. `waiters` has one for each; those without a lock are left out. */
void tha_guesses_charge(ThaGuesses *guesses, const ThaWaiter *waiters, ThaGroups *charges);
