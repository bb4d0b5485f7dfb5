#include <cstdio>
#include <string>
#include <vector>

struct Point {
    int x, y = 7;
};
struct Line {
    Point from, to;
    char name[4];
};
struct Labelled : Point {
    std::string label;
};
struct Alias {
    int &target;
};
Point origin() { return {}; }
int sum(Point p) { return p.x + p.y; }

int main() {
    Line flat = {1, 2, 3}, nested{{4}, origin(), "ab"}, designated = {.to = {.x = 5}};
    printf("%d %d %d %s %d %d\n", flat.to.x, flat.to.y, nested.from.y, nested.name, designated.to.x,
           flat.name[3]);
    Labelled labelled{{8}, "eight"};
    std::vector<Labelled> all = {labelled, {{}, "zero"}};
    all.push_back({{1, 2}, std::string(2, 'z')});
    for (const auto &item : all) printf("%d%s ", sum(item), item.label.c_str());

    int count{}, *numbers = new int[3](), *one = new int(4), table[][2] = {1, 2, 3};
    Alias alias{count};
    alias.target += sum({1, 1}) + numbers[2] + *one + table[1][1];
    delete[] numbers;
    delete one;
    auto [x, y] = flat.from;
    auto &[from, to, name] = flat;
    auto [left, right] = table[0];
    x++, to.x++;
    auto single{1};
    auto list = {1, 2};
    flat.from = {9};
    printf("\n%d %d %d %d %d %d %zu %d\n", count, x, y, flat.to.x, left + right, single, list.size(), from.y);
    std::vector<std::string> words{"a", "b"}, blanks{3}, copies(2, "c");
    printf("%zu %zu %s %s\n", words.size(), blanks.size(), copies[1].c_str(),
           R"(raw\n)"
           "\x41\101");
}
