// NVTX names stretches of a run for a profiler. With no profiler attached, its calls do nothing.

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((unsigned short)sizeof(nvtxEventAttributes_t))
#define NVTX_NO_PUSH_POP_TRACKING (-2)

enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB };
enum nvtxMessageType_t { NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII };
typedef unsigned long nvtxRangeId_t;

struct nvtxEventAttributes_t {
    unsigned short version, size;
    unsigned category;
    int colorType;
    unsigned color;
    int payloadType, reserved0;
    union { unsigned long ullValue; long llValue; double dValue; } payload;
    int messageType;
    union { const char *ascii; } message;
};

int nvtxRangePush(const char *) { return NVTX_NO_PUSH_POP_TRACKING; }
int nvtxRangePushA(const char *) { return NVTX_NO_PUSH_POP_TRACKING; }
int nvtxRangePushEx(const nvtxEventAttributes_t *) { return NVTX_NO_PUSH_POP_TRACKING; }
int nvtxRangePop() { return NVTX_NO_PUSH_POP_TRACKING; }
nvtxRangeId_t nvtxRangeStart(const char *) { return 0; }
nvtxRangeId_t nvtxRangeStartA(const char *) { return 0; }
nvtxRangeId_t nvtxRangeStartEx(const nvtxEventAttributes_t *) { return 0; }
void nvtxRangeEnd(nvtxRangeId_t) {}
void nvtxMark(const char *) {}
void nvtxMarkA(const char *) {}
void nvtxMarkEx(const nvtxEventAttributes_t *) {}
void nvtxNameOsThreadA(unsigned, const char *) {}
void nvtxNameCudaStreamA(cudaStream_t, const char *) {}

#define NVTX3_FUNC_RANGE()
namespace nvtx3 {
struct scoped_range {
    template <class... Attributes> explicit scoped_range(const Attributes &...) {}
};
template <class... Attributes> void mark(const Attributes &...) {}
}
