#include <cstdio>

struct Empty {};
struct Named {
    const char *name;
    Named(const char *name = "nameless") : name(name) {}
    Named(int) : name("numbered") {}
    void say(int) const { printf("%s says a number\n", name); }
    static int count;

protected:
    int guarded = 4;
};
int Named::count = 3;
struct Sized {
    long size = 8;
    long doubled() const { return 2 * size; }
};
struct Hiding : Named {
    using Named::Named;
    void say(double) const { puts("hidden"); }
    int peek() const { return guarded + count; }
};
struct Merging : private Named {
    using Named::say;
    void say(double) const { puts("a fraction"); }
};
struct Both : Empty, Sized, Hiding {
    char tail = 't';
    Both() : Hiding("both") {}
};
struct Plain {
    int a;
    char b;
};
struct AfterPlain : Plain {
    char c;
};
struct Built {
    int a;
    char b;
    Built() {}
};
struct AfterBuilt : Built {
    char c;
};
struct Dynamic : Sized {
    virtual int kind() { return 1; }
};
template <class Derived> struct Counted {
    int twice() { return 2 * static_cast<Derived *>(this)->once(); }
};
struct Seven : Sized, Counted<Seven> {
    int once() { return size - 1; }
};

int main() {
    Hiding(5).say(1);
    Hiding(5).Named::say(1.5);
    Merging().say(1);
    Merging().say(1.5);
    Both both, *none = nullptr;
    Named *named = &both, *still_none = none;
    printf("%td %d %d\n", (char *)named - (char *)&both, !still_none, static_cast<Both *>(named) == &both);
    printf("%s %ld %d %d %c\n", named->name, both.doubled(), both.peek(), named == &both, both.tail);
    printf("%zu %zu %zu %zu %zu\n", sizeof(Empty), sizeof(Both), sizeof(AfterPlain), sizeof(AfterBuilt),
           sizeof(Seven));
    AfterBuilt after;
    after.c = 'c';
    Built fresh;
    fresh.a = fresh.b = 1;
    static_cast<Built &>(after) = fresh;
    Dynamic dynamic;
    printf("%c %td %d\n", after.c, (char *)(Sized *)&dynamic - (char *)&dynamic, Seven().twice());
}
