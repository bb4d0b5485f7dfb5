// A value that prints each step of its life.
#include <cstdio>

template <bool MovesSafely> struct BasicNoisy {
    int id;
    BasicNoisy() : id(0) { printf("default "); }
    BasicNoisy(int id) : id(id) { printf("new%d ", id); }
    BasicNoisy(const BasicNoisy &other) : id(other.id) { printf("copy%d ", id); }
    BasicNoisy(BasicNoisy &&other) noexcept(MovesSafely) : id(other.id) {
        printf("move%d ", id);
        other.id = -id;
    }
    BasicNoisy &operator=(const BasicNoisy &other) {
        printf("%d=copy%d ", id, other.id);
        id = other.id;
        return *this;
    }
    BasicNoisy &operator=(BasicNoisy &&other) {
        printf("%d=move%d ", id, other.id);
        id = other.id;
        other.id = -id;
        return *this;
    }
    ~BasicNoisy() { printf("end%d ", id); }
    bool operator<(const BasicNoisy &other) const { return id < other.id; }
    bool operator==(const BasicNoisy &other) const { return id == other.id; }
};
typedef BasicNoisy<true> Noisy;

// Prints a statement, and then what it prints.
#define STEP(...) printf("\n%s: ", #__VA_ARGS__); __VA_ARGS__
