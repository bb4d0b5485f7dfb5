#include <cstdio>
#include <typeinfo>

struct Shape {
    Shape() { printf("building %s\n", name()); }
    virtual ~Shape() { printf("ending %s\n", name()); }
    virtual const char *name() const { return "shape"; }
    virtual double area() const = 0;
    virtual Shape *clone() const = 0;
    virtual int scaled(int by = 2) { return by; }
    const char *plain() const { return "plain shape"; }
    double doubled() const { return 2 * area(); }
};
struct Rectangle : Shape {
    double width = 2, height = 3;
    Rectangle() { printf("building %s\n", name()); }
    ~Rectangle() override { printf("ending %s\n", name()); }
    const char *name() const override { return "rectangle"; }
    double area() const { return width * height; }
    Rectangle *clone() const override { return new Rectangle(*this); }
    int scaled(int by = 5) override { return 10 * by; }
    const char *plain() const { return "plain rectangle"; }
};
class Square final : public Rectangle {
    const char *name() const override { return "square"; }

public:
    double area() const override { return Rectangle::area() - 2; }
    // Not const, so it overrides nothing.
    Square *clone() { return nullptr; }
};

int main() {
    Shape *shape = new Square;
    printf("%s %g %s %s\n", shape->name(), shape->doubled(), shape->plain(), shape->Shape::name());
    Rectangle &rectangle = static_cast<Rectangle &>(*shape);
    printf("%d %d %s\n", shape->scaled(), rectangle.scaled(), rectangle.plain());
    Shape *copy = shape->clone();
    printf("%s %d %d\n", copy->name(), !dynamic_cast<Square *>(copy), !dynamic_cast<const Square *>(shape));
    try {
        dynamic_cast<Square &>(*copy);
    } catch (const std::bad_cast &error) {
        puts(error.what());
    }
    *static_cast<Rectangle *>(copy) = rectangle;
    printf("%s %zu %zu\n", copy->name(), sizeof(Shape), sizeof(Square));
    delete copy;
    delete shape;
}
