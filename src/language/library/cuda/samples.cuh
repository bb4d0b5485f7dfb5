// Stands in for the helper headers of NVIDIA's samples, where a program comes without them.

constexpr int EXIT_WAIVED = 2;
template <class A, class B> constexpr auto MIN(A a, B b) { return a < b ? +a : +b; }
template <class A, class B> constexpr auto MAX(A a, B b) { return a > b ? +a : +b; }

// Errors.
void checkCudaErrors(cudaError_t status) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "CUDA error %d (%s)\n", (int)status, cudaGetErrorName(status));
    exit(EXIT_FAILURE);
}
void getLastCudaError(const char *) { checkCudaErrors(cudaGetLastError()); }

// The device, of which there is one.
int findCudaDevice(int, const char **) { return 0; }
int gpuGetMaxGflopsDeviceId() { return 0; }
int gpuDeviceInit(int device) { return device > 0 ? -device : 0; }
bool checkCudaCapabilities(int major, int minor) {
    int own_major = __device_attribute("COMPUTE_CAPABILITY_MAJOR");
    if (own_major != major) return own_major > major;
    return __device_attribute("COMPUTE_CAPABILITY_MINOR") >= minor;
}
int _ConvertSMVer2Cores(int major, int minor) {
    if (major == 3) return 192;
    bool has_64 = major == 7 || ((major == 6 || major == 8) && minor == 0);
    return has_64 ? 64 : 128;
}

// Options, written as -name or --name=value. This gives the value, which may be empty, or else null.
const char *__option_value(int count, const char **words, const char *name) {
    const char *value = nullptr;
    size_t length = strlen(name);
    // Some programs ask for "name=".
    if (length > 0 && name[length - 1] == '=') length--;
    for (int i = 1; i < count; i++) {
        const char *word = words[i];
        while (*word == '-') word++;
        if (strncmp(word, name, length) != 0) continue;
        if (word[length] == '=') value = word + length + 1;
        if (word[length] == 0) value = word + length;
    }
    return value;
}
bool checkCmdLineFlag(int count, const char **words, const char *name) {
    return __option_value(count, words, name) != nullptr;
}
int getCmdLineArgumentInt(int count, const char **words, const char *name) {
    const char *value = __option_value(count, words, name);
    return value ? atoi(value) : 0;
}
float getCmdLineArgumentFloat(int count, const char **words, const char *name) {
    const char *value = __option_value(count, words, name);
    return value ? atof(value) : 0;
}
bool getCmdLineArgumentString(int count, const char **words, const char *name, char **value) {
    *value = (char *)__option_value(count, words, name);
    return *value != nullptr;
}

// Stopwatches. Their readings print as "(not measured)".
struct StopWatchInterface {
    void start() {}
    void stop() {}
    void reset() {}
    float getTime() { return __timer() * 1e-6f; }
    float getAverageTime() { return getTime(); }
};
bool sdkCreateTimer(StopWatchInterface **timer) { return *timer = new StopWatchInterface; }
bool sdkDeleteTimer(StopWatchInterface **timer) {
    delete *timer;
    *timer = nullptr;
    return true;
}
bool sdkStartTimer(StopWatchInterface **) { return true; }
bool sdkStopTimer(StopWatchInterface **) { return true; }
bool sdkResetTimer(StopWatchInterface **) { return true; }
float sdkGetTimerValue(StopWatchInterface **timer) { return *timer ? (*timer)->getTime() : 0; }
float sdkGetAverageTimerValue(StopWatchInterface **timer) { return sdkGetTimerValue(timer); }

// Whether the share of values that differ by more than `tolerance` is zero, or below `share`.
template <class T, class Tolerance>
bool compareData(const T *expected, const T *found, unsigned count, Tolerance tolerance, float share) {
    unsigned wrong = 0;
    for (unsigned i = 0; i < count; i++) wrong += !(fabsf((float)expected[i] - (float)found[i]) <= tolerance);
    return wrong == 0 || wrong < count * share;
}

// Whether the length of the difference, relative to that of `expected`, is below `tolerance`.
bool sdkCompareL2fe(const float *expected, const float *found, unsigned count, float tolerance) {
    float difference = 0;
    float length = 0;
    for (unsigned i = 0; i < count; i++) {
        difference += (expected[i] - found[i]) * (expected[i] - found[i]);
        length += expected[i] * expected[i];
    }
    return length > 0 && sqrtf(difference) / sqrtf(length) < tolerance;
}
