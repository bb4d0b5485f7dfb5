#include <cstdio>
#include <stdexcept>
#include <string>

struct Fault {
    int code;
    virtual const char *name() const { return "fault"; }
    Fault(int code) : code(code) {}
};
struct Overrun : Fault {
    using Fault::Fault;
    const char *name() const override { return "overrun"; }
};

void raise(int kind) {
    static Overrun kept(6);
    switch (kind) {
    case 0: throw 7;
    case 1: throw 7L;
    case 2: throw "text";
    case 3: throw std::string("string");
    case 4: throw Overrun(4);
    case 5: throw static_cast<Fault &>(kept);
    case 6: throw &kept;
    case 7: throw std::invalid_argument("argument");
    }
}
int checked(int value) { return value >= 0 ? value : throw Fault(value); }

int main() {
    for (int kind = 0; kind < 9; kind++) {
        try {
            raise(kind);
            puts("nothing");
        } catch (int number) {
            printf("int %d\n", number);
        } catch (const char *text) {
            puts(text);
        } catch (std::string &text) {
            puts(text.c_str());
        } catch (const Fault &fault) {
            printf("%s %d\n", fault.name(), fault.code);
        } catch (const Fault *fault) {
            printf("pointer to %s\n", fault->name());
        } catch (std::exception &error) {
            puts(error.what());
        } catch (...) {
            puts("something else");
        }
    }
    try {
        try {
            raise(4);
        } catch (Fault &fault) {
            fault.code++;
            try {
                checked(-1);
            } catch (Fault inner) {
                printf("inner %d\n", inner.code);
            }
            throw;
        }
    } catch (Fault sliced) {
        printf("%s %d\n", sliced.name(), sliced.code);
    }
    int result = 1;
    for (int i = 0; i < 3; i++) try {
        result = checked(i - 1) + 10 * result;
        if (i == 1) continue;
    } catch (const Fault &) {
        printf("kept %d\n", result);
    }
    printf("%d %d %d\n", result, noexcept(checked(1)), noexcept(result + 1));
}
