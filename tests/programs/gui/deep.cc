// A call tree that is deeper than a window is wide, with long names: 60 levels that matter, then 60 that do not.
#include <unistd.h>

namespace a_company::its_product::one_of_its_many_layers
{

template <int LEVEL> void slight()
{
    if constexpr (LEVEL > 0)
        slight<LEVEL - 1>();
}

void bottom()
{
    slight<60>();
    usleep(300000);
}

template <int LEVEL> void descend_through_one_more_layer()
{
    if constexpr (LEVEL > 0)
        descend_through_one_more_layer<LEVEL - 1>();
    else
        bottom();
}

} // namespace a_company::its_product::one_of_its_many_layers

int main()
{
    a_company::its_product::one_of_its_many_layers::descend_through_one_more_layer<60>();
}
