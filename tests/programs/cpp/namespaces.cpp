#include <cstdio>

int value = 1;
const char *which(double) { return "::which(double)"; }

namespace outer {
int value = 2;
const char *which(char) { return "outer::which(char)"; }
namespace inner {
int read() { return value * 10 + ::value; }
const char *hidden() { return which(1.0); }
int later();
}
inline namespace v2 { int version() { return 2; } }
namespace v1 { int version() { return 1; } }
}
int outer::inner::later() { return value + read(); }
namespace outer::inner { struct Thing { int size = 3; }; }
namespace shorter = outer::inner;
namespace { int secret = 7; }

namespace left { int shared = 1; const char *pick(int) { return "left"; } }
namespace right { int shared = 2; const char *pick(double) { return "right"; } }
namespace relay { using namespace left; using right::pick; }

namespace early {
const char *choose(double) { return "double"; }
const char *before() { return choose(1); }
const char *choose(int) { return "int"; }
}

int main() {
    printf("%d %s %d\n", shorter::read(), shorter::hidden(), shorter::later());
    printf("%d %d %d %d\n", outer::version(), outer::v1::version(), shorter::Thing().size, secret);
    {
        using namespace left;
        using namespace right;
        printf("%s %s %d\n", pick(1), pick(1.f), right::shared);
        using left::shared;
        printf("%d\n", shared);
    }
    printf("%s %d\n", relay::pick(1), relay::shared);
    {
        using outer::which;
        int value = ::value + outer::value;
        printf("%s %s %d\n", which(2.0), ::which('c'), value);
    }
    printf("%s %s\n", early::before(), early::choose(1));
}
