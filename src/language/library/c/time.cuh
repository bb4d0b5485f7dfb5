// time.h and sys/time.h

// Nanoseconds that only ever grow. Whatever is computed from them prints as "(not measured)".
long __timer();

typedef long time_t, clock_t, suseconds_t;
typedef int clockid_t;
#define CLOCKS_PER_SEC 1000000L
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define CLOCK_PROCESS_CPUTIME_ID 2
#define CLOCK_THREAD_CPUTIME_ID 3
#define CLOCK_MONOTONIC_RAW 4
#define TIME_UTC 1
struct timeval { long tv_sec, tv_usec; };
struct timespec { long tv_sec, tv_nsec; };
struct timezone { int tz_minuteswest, tz_dsttime; };

clock_t clock() { return __timer(); }
long long clock64() { return __timer(); }
double omp_get_wtime() { return __timer() * 1e-9; }
double difftime(time_t end, time_t start) { return end - start; }
time_t time(time_t *copy) {
    time_t now = __timer() / 1000000000;
    if (copy) *copy = now;
    return now;
}
int clock_gettime(clockid_t, timespec *now) {
    long nanoseconds = __timer();
    *now = {nanoseconds / 1000000000, nanoseconds % 1000000000};
    return 0;
}
int timespec_get(timespec *now, int base) { return clock_gettime(CLOCK_REALTIME, now), base; }
int gettimeofday(timeval *now, void *) {
    long microseconds = __timer() / 1000;
    *now = {microseconds / 1000000, microseconds % 1000000};
    return 0;
}

long __microseconds(const timeval *time) { return time->tv_sec * 1000000 + time->tv_usec; }
timeval __time_of(long microseconds) {
    long part = (microseconds % 1000000 + 1000000) % 1000000;
    return {(microseconds - part) / 1000000, part};
}
#define timeradd(a, b, result) ((void)(*(result) = __time_of(__microseconds(a) + __microseconds(b))))
#define timersub(a, b, result) ((void)(*(result) = __time_of(__microseconds(a) - __microseconds(b))))
#define timercmp(a, b, comparison) (__microseconds(a) comparison __microseconds(b))
#define timerclear(time) ((void)(*(time) = __time_of(0)))

unsigned sleep(unsigned) { return 0; }
int usleep(unsigned) { return 0; }
int nanosleep(const timespec *, timespec *) { return 0; }
