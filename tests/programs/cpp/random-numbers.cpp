#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>
using namespace std;

template <class Engine> void draw(Engine engine) {
    engine.discard(700);
    printf("%lu:", (unsigned long)engine());
    uniform_int_distribution<> die(1, 6), any;
    uniform_int_distribution<long> wide(-5000000000, 9000000000000);
    uniform_int_distribution<unsigned long> whole;
    uniform_real_distribution<float> single(-1, 1);
    uniform_real_distribution<> real;
    normal_distribution<> normal(10, 2);
    bernoulli_distribution coin(0.3);
    for (int i = 0; i < 3; i++) {
        printf(" %d", die(engine));
        printf(" %d", any(engine));
        printf(" %ld", wide(engine));
        printf(" %lu", whole(engine));
        printf(" %.9g", single(engine));
        printf(" %.17g", real(engine));
        printf(" %.12g", normal(engine));
        printf(" %.5g", normal_distribution<float>()(engine));
        printf(" %.12g", exponential_distribution<>(2)(engine));
        printf(" %d\n", coin(engine));
    }
    for (int count : {1, 6, 7}) {
        vector<int> order(count);
        iota(order.begin(), order.end(), 0);
        shuffle(order.begin(), order.end(), engine);
        random_shuffle(order.begin(), order.end());
        for (int index : order) printf("%d", index);
        puts("");
    }
}

int main() {
    draw(mt19937());
    draw(mt19937(42));
    draw(mt19937_64(1ul << 40));
    draw(default_random_engine());
    draw(minstd_rand(99));
    random_device device;
    mt19937 seeded(device());
    printf("%d\n", uniform_int_distribution<>(3, 3)(seeded));
}
