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

void timersub(const timeval *a, const timeval *b, timeval *result) {
    long microseconds = (a->tv_sec - b->tv_sec) * 1000000 + a->tv_usec - b->tv_usec;
    long part = (microseconds % 1000000 + 1000000) % 1000000;
    *result = {(microseconds - part) / 1000000, part};
}

unsigned sleep(unsigned) { return 0; }
int usleep(unsigned) { return 0; }
int nanosleep(const timespec *, timespec *) { return 0; }
