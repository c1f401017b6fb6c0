/* Symbols as people read them. The full forms are those of c++filt. */
#include "trace/module.h"

static const struct {
    const char *symbol, *short_name, *full, *signature;
} cases[] = {
    {"main", "main", "main", "main"},
    {"_ZNK2ns3BoxIiE3getEi", "ns::Box<>::get", "ns::Box<int>::get", "ns::Box<int>::get(int) const"},
    {"_Z3maxIiET_S0_S0_", "max<>", "max<int>", "max<int>(int, int)"},
    {"_ZN1AIiElsEi", "A<>::operator<<", "A<int>::operator<<", "A<int>::operator<<(int)"},
    {"_ZltIiEbR1AS1_", "operator< <>", "operator< <int>", "operator< <int>(A&, A&)"},
    {"_ZN1AIS_IiEEptEv", "A<>::operator->", "A<A<int> >::operator->", "A<A<int> >::operator->()"},
    {"_ZN12_GLOBAL__N_14workEv", "(anonymous namespace)::work", "(anonymous namespace)::work",
     "(anonymous namespace)::work()"},
    {"_ZZ3runiENKUllE_clEl", "run()::{lambda()#1}::operator()", "run(int)::{lambda(long)#1}::operator()",
     "run(int)::{lambda(long)#1}::operator()(long) const"},
    /* c++filt refuses these two; they are as llvm-cxxfilt has them. */
    {"_ZNK1AcvN2ns3BoxIT_EEIiEEv", "A::operator ns::Box<><>", "A::operator ns::Box<int><int>",
     "A::operator ns::Box<int><int>() const"},
    {"_ZZN1Acv3BoxIT_EIlEEvEN5Inner3getEv", "A::operator Box<><>()::Inner::get",
     "A::operator Box<long><long>()::Inner::get", "A::operator Box<long><long>()::Inner::get()"},
    {"_Z4nameB5cxx11v", "name", "name[abi:cxx11]", "name[abi:cxx11]()"},
    {"_Z4stepi.cold", "step.cold", "step.cold", "step(int).cold"},
    {"helper.lto_priv.0", "helper", "helper", "helper"},
    {"main._omp_fn.0", "main._omp_fn.0", "main._omp_fn.0", "main._omp_fn.0"},
    {"memcpy@@GLIBC_2.14", "memcpy", "memcpy", "memcpy"},
    {"__solver_MOD_relax", "solver::relax", "solver::relax", "solver::relax"},
    {"inner.0", "inner", "inner", "inner"},
    {"[libc.so.6]", "[libc.so.6]", "[libc.so.6]", "[libc.so.6]"},
    {"_Zbroken", "_Zbroken", "_Zbroken", "_Zbroken"},
    {"", "", "", ""},
};

static void assert_name(const char *symbol, ThaNameStyle style, const char *expected)
{
    g_autofree char *name = tha_demangle(symbol, style);

    g_assert_cmpstr(name, ==, expected);
}

static void test_styles(void)
{
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_name(cases[i].symbol, THA_NAME_SHORT, cases[i].short_name);
        assert_name(cases[i].symbol, THA_NAME_FULL, cases[i].full);
        assert_name(cases[i].symbol, THA_NAME_SIGNATURE, cases[i].signature);
    }
}

/* Each parameter is a pair of the one before, so the name would have 2^30 parts. */
static void test_exponential_name(void)
{
    g_autoptr(GString) symbol = g_string_new("_Z1f1PIiiE");

    for (const char *last = "0123456789ABCDEFGHIJKLMNOPQRST"; *last; last++)
        g_string_append_printf(symbol, "S_IS%c_S%c_E", *last, *last);
    assert_name(symbol->str, THA_NAME_SIGNATURE, symbol->str);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/names/styles", test_styles);
    g_test_add_func("/names/exponential", test_exponential_name);
    return g_test_run();
}
