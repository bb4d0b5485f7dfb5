#include <chrono>
#include <iostream>
#include <ratio>
using namespace std::chrono;

int main() {
    milliseconds time = seconds(2) + milliseconds(750);
    duration<double> exact = time;
    duration<float, std::micro> fine = time / 4;
    std::cout << time.count() << ' ' << exact.count() << ' ' << fine.count() << ' '
              << duration_cast<seconds>(time).count() << ' '
              << duration_cast<minutes>(hours(2) - time).count() << ' ' << (time > seconds(2)) << ' '
              << time / milliseconds(50) << ' ' << (2.5 * time).count() << ' ' << (time % seconds(1)).count()
              << '\n';
    time += minutes(1);
    typedef duration<long, std::ratio<2, 120>> frames;
    std::cout << duration_cast<frames>(time).count() << ' ' << frames::period::den << ' '
              << (frames(1) + milliseconds(1)).count() << ' ' << microseconds::period::den << '\n';

    steady_clock::time_point start(seconds(5));
    time_point<steady_clock> stop = start + microseconds(1500);
    std::cout << duration<double, std::milli>(stop - start).count() << ' ' << (start < stop) << ' '
              << time_point_cast<milliseconds>(stop).time_since_epoch().count() << '\n';
    auto now = high_resolution_clock::now();
    std::cout << sizeof now << '\n';
}
