/* A library with functions of C11's names and its own types, as tinycthread has; or, with CALLER, its user. */
int mtx_lock(int *counter);

#ifdef CALLER
int main(void)
{
    int counter = 41;
    return mtx_lock(&counter) != 42;
}
#else
int mtx_lock(int *counter)
{
    return ++*counter;
}
#endif
