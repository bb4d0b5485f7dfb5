// An empty base takes no room, unless another object of its type would share its address.
#include <cstdio>

struct Tag {};
struct Text : Tag { char *letters; };
struct Record : Tag { Text name; int value; };
struct Plain : Tag { int value; };
struct Marked : Tag {};
struct Twice : Marked, Text {};
struct Holder : Tag { Tag tags[2]; };

int main() {
    Record record;
    printf("%zu %zu %zu %zu %zu %td\n", sizeof(Text), sizeof(Record), sizeof(Plain), sizeof(Twice), sizeof(Holder),
           (char *)&record.name - (char *)&record);
}
