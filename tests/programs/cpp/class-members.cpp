#include <cstdio>

class Matrix {
public:
    class Row;
    static constexpr int side = 2;
    static const int cells = side * side;
    static inline int made = 0;
    static int alive;

    explicit Matrix(int fill = first()) : items{fill, fill, fill, fill} { made++, alive++; }
    ~Matrix() { alive--; }
    Row operator[](int row);
    int sum() const;
    Matrix &add(int more) {
        for (int &item : items) item += more;
        return *this;
    }
    const char *access() { return "changing"; }
    const char *access() const { return "reading"; }
    const char *category() & { return "named"; }
    const char *category() && { return "temporary"; }
    friend struct Inspector;
    friend int corner(const Matrix &);

private:
    static int first() { return 1; }
    int items[cells];
    mutable int reads = 0;
};
int Matrix::alive;
class Matrix::Row {
    Matrix &owner;
    const int row;

public:
    Row(Matrix &owner, int row) : owner(owner), row(row) {}
    int &operator[](int column) const { return owner.items[row * side + column]; }
};
Matrix::Row Matrix::operator[](int row) { return {*this, row}; }
int Matrix::sum() const {
    reads++;
    return items[0] + items[1] + items[2] + items[3];
}
int corner(const Matrix &m) { return m.items[3]; }
struct Inspector {
    static int reads(const Matrix &m) { return m.reads; }
};
struct Packet {
    union {
        unsigned word;
        unsigned char bytes[4];
    };
    struct { short x, y; } place;
    unsigned low : 3, high : 5;
};

int main() {
    Matrix m;
    const Matrix &view = m;
    m.add(1).add(2)[1][1] = 9;
    printf("%d %d ", view.sum(), corner(m));
    printf("%d %s %s %s ", Inspector::reads(m), m.access(), view.access(), m.category());
    puts(Matrix(2).category());
    printf("%d %d %d\n", Matrix::made, m.alive, Matrix::cells);
    Packet packet = {{0x01020304}, {5, 6}, 7, 31};
    packet.low++;
    printf("%d %d %d %d %zu\n", packet.bytes[0], packet.place.y, packet.low, packet.high, sizeof packet);
    struct Local {
        int operator()(int x) const { return x + 1; }
    } next;
    printf("%d\n", next(1));
}
