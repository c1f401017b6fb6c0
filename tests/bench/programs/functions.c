/* 50,000 functions, f00000 to f49999, each of which can call another. */
#include "functions.h"

/* clang-format off */
#define TEN(each, p) each(p##0) each(p##1) each(p##2) each(p##3) each(p##4) \
                     each(p##5) each(p##6) each(p##7) each(p##8) each(p##9)
#define HUNDRED(each, p) TEN(each, p##0) TEN(each, p##1) TEN(each, p##2) TEN(each, p##3) TEN(each, p##4) \
                         TEN(each, p##5) TEN(each, p##6) TEN(each, p##7) TEN(each, p##8) TEN(each, p##9)
#define FIVE_HUNDRED(each, p, a, b, c, d, e) \
    HUNDRED(each, p##a) HUNDRED(each, p##b) HUNDRED(each, p##c) HUNDRED(each, p##d) HUNDRED(each, p##e)
#define THOUSAND(each, p) FIVE_HUNDRED(each, p, 0, 1, 2, 3, 4) FIVE_HUNDRED(each, p, 5, 6, 7, 8, 9)
#define FIVE_THOUSAND(each, p, a, b, c, d, e) \
    THOUSAND(each, p##a) THOUSAND(each, p##b) THOUSAND(each, p##c) THOUSAND(each, p##d) THOUSAND(each, p##e)
#define TEN_THOUSAND(each, p) FIVE_THOUSAND(each, p, 0, 1, 2, 3, 4) FIVE_THOUSAND(each, p, 5, 6, 7, 8, 9)
#define ALL(each) \
    TEN_THOUSAND(each, f0) TEN_THOUSAND(each, f1) TEN_THOUSAND(each, f2) TEN_THOUSAND(each, f3) TEN_THOUSAND(each, f4)

/* With TEMPLATES each has the symbol of a C++ method, whose whole name is 700 characters long. */
#ifdef TEMPLATES
#define SYMBOL(name) __asm__("_ZN7storage5TableISt3mapINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESt6vectorIS7_" \
                             "SaIS7_EESt4lessIS7_ESaISt4pairIKS7_SA_EEEE6" #name "El")
#else
#define SYMBOL(name)
#endif

#define DEFINE(name) static void name(long next) SYMBOL(name); static void name(long next) { call_function(next); }
#define LIST(name) name,

ALL(DEFINE)
void (*const functions[FUNCTION_COUNT])(long) = {ALL(LIST)};
