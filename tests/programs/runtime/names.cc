// Functions whose plain names are the same.
namespace shapes
{
template <typename T> struct Box {
    T area(T side)
    {
        return side * side;
    }
};
} // namespace shapes

int scale(int value)
{
    return 2 * value;
}

double scale(double value)
{
    return 2 * value;
}

int main()
{
    return shapes::Box<int>().area(scale(1)) + scale(0.0) + scale(0.0) != 4;
}
