// The Layout lab's kernels. src/labs/layout/kernels.rs has the Rust reference of each.
//
// `compare` turns each 16 bytes of a buffer into one word of states (src/memory/states.rs), and `tally`
// and `reduce` read only those. Loops are kept rolled because the driver compiles this at first use.

typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long long u64;

enum Form { INTEGER, SINGLE, DOUBLE };
enum Content { INDEX, GREY_PICTURE, COLOUR_PICTURE };
enum Mark { WRITTEN = 1, WRONG = 2, UNTOUCHED = 4, PADDING = 8, PADDING_WRITTEN = 16, GUARD = 32, GUARD_WRITTEN = 64 };

struct Shape {
    u64 element_bytes, form, content, width, slice_rows, rows, pitch, rows_with_guard;
};

struct Request {
    u64 first_byte, end_byte, first_row, end_row, cell_bytes, cell_rows, sample_bytes;
};

__device__ __noinline__ u64 picture(u64 x, u64 y, u64 width, u64 height) {
    int u = x * 1024 / width, v = y * 1024 / height;
    int dx = (u - 512) * 7 / 4, dy = v - 512, d2 = dx * dx + dy * dy;
    if (d2 < 300 * 300) return 0x2040ff + (v / 6 << 8);
    if (d2 < 330 * 330 || u % 128 < 6) return 0xffffff;
    return (u / 8) + (40 + v / 8 << 8) + (200 - u / 16 << 16);
}

// An element's bytes are those of this word, repeated as far as needed.
__device__ u64 encode(u64 form, u64 value) {
    if (form == SINGLE) return __float_as_uint((float)value) * 0x100000001ull;
    return form == DOUBLE ? __double_as_longlong((double)value) : value;
}

__device__ u64 pattern(const Shape &shape, u64 x, u64 row) {
    if (shape.content == INDEX) return encode(shape.form, row * shape.width + x);
    u64 colour = picture(x, row % shape.slice_rows, shape.width, shape.slice_rows);
    u64 grey = ((colour & 255) + (colour >> 8 & 255) * 2 + (colour >> 16)) / 4;
    return encode(shape.form, shape.content == GREY_PICTURE ? grey : colour | 0xff000000);
}

// One thread for each element, rows `step` bytes apart. Elements that would pass `limit` are left out.
extern "C" __global__ void fill(u8 *buffer, Shape shape, u64 step, u64 limit, u64 access_bytes, u64 slices) {
    for (u64 z = blockIdx.z; z < slices; z += gridDim.z)
    for (u64 y = blockIdx.y * blockDim.y + threadIdx.y; y < shape.slice_rows; y += gridDim.y * blockDim.y)
    for (u64 x = (u64)blockIdx.x * blockDim.x + threadIdx.x; x < shape.width; x += (u64)gridDim.x * blockDim.x) {
        u64 row = z * shape.slice_rows + y, offset = row * step + x * shape.element_bytes;
        if (offset + shape.element_bytes > limit) continue;
        u64 bits = pattern(shape, x, row);
        u8 *to = buffer + offset;
        switch (access_bytes) {
        case 2: *(unsigned short *)to = bits; break;
        case 4: *(u32 *)to = bits; break;
        case 8: *(u64 *)to = bits; break;
        case 16: *(ulonglong2 *)to = make_ulonglong2(bits, bits); break;
        default:
#pragma unroll 1
            for (u32 i = 0; i < shape.element_bytes; i++) to[i] = bits >> i % 8 * 8;
        }
    }
}

// A position in rows of `length` that moves by a fixed stride, dividing only once.
struct Walk {
    u64 row, column, length, row_step, column_step;

    __device__ Walk(u64 start, u64 stride, u64 length)
        : row(start / length), column(start % length), length(length), row_step(stride / length), column_step(stride % length) {}

    __device__ void advance() {
        row += row_step, column += column_step;
        if (column >= length) column -= length, row++;
    }
};

// The top four bits tell which bytes of `word` are not zero.
__device__ u32 nonzero_bytes(u32 word) {
    return ((((word & 0x7f7f7f7f) + 0x7f7f7f7f) | word) & 0x80808080) * 0x00204081;
}

__device__ u32 differing_bytes(uint4 a, uint4 b) {
    u32 bits = nonzero_bytes(a.w ^ b.w) >> 28;
    bits = __funnelshift_l(nonzero_bytes(a.z ^ b.z), bits, 4);
    bits = __funnelshift_l(nonzero_bytes(a.y ^ b.y), bits, 4);
    return __funnelshift_l(nonzero_bytes(a.x ^ b.x), bits, 4);
}

// The 16 bytes of the elements numbered from `index`. `kind` is four times their size, plus their form.
__device__ uint4 expected_bytes(u32 kind, u64 index) {
    u32 low = index;
    if (kind == 4 * 4 + SINGLE)
        return make_uint4(encode(SINGLE, index), encode(SINGLE, index + 1), encode(SINGLE, index + 2), encode(SINGLE, index + 3));
    if (kind == 4 * 4 + INTEGER) return make_uint4(low, low + 1, low + 2, low + 3);
    if (kind < 4 * 4) {
        // Counts in every lane of a word at once, keeping carries out of the next lane.
        bool bytes = kind < 2 * 4;
        u32 start = bytes ? (low & 0xff) * 0x01010101 : (low & 0xffff) * 0x00010001, tops = bytes ? 0x80808080 : 0x80008000;
        u32 sum = (start & ~tops) + (bytes ? 0x03020100 : 0x00010000), step = bytes ? 0x04040404 : 0x00020002;
        tops &= start;
        return make_uint4(sum ^ tops, sum + step ^ tops, sum + 2 * step ^ tops, sum + 3 * step ^ tops);
    }
    u64 first = encode(kind % 4, index), second = kind < 16 * 4 ? encode(kind % 4, index + 1) : first;
    return make_uint4(first, first >> 32, second, second >> 32);
}

// Any shape, a byte at a time.
__device__ __noinline__ u32 compare_bytes(const u8 *bytes, Shape shape, u64 row, u64 column, u8 sentinel) {
    u64 x = column / shape.element_bytes, bits = 0;
    u32 within = column - x * shape.element_bytes, state = 0;
#pragma unroll 1
    for (int i = 0; i < 16 && row < shape.rows_with_guard; i++) {
        bool is_data = row < shape.rows && x < shape.width;
        if (is_data && (i == 0 || within == 0)) bits = pattern(shape, x, row);
        state |= (bytes[i] != sentinel) << i | (is_data && bytes[i] != (u8)(bits >> within % 8 * 8)) << 16 + i;
        if (++column == shape.pitch) row++, column = x = within = 0;
        else if (++within == shape.element_bytes) x++, within = 0;
    }
    return state;
}

// Marks the bytes that differ from the sentinel, and the data bytes that differ from what belongs there.
// With `merge`, earlier marks stay.
extern "C" __global__ void __launch_bounds__(256, 4) compare(const u8 *buffer, u32 *states, Shape shape, u64 sentinel, u64 merge) {
    const int IN_FLIGHT = 2;
    u32 size = shape.element_bytes, shift = __ffs(size) - 1, kind = size * 4 + shape.form, filler = sentinel * 0x01010101;
    bool regular = shape.content == INDEX && size <= (shape.form == SINGLE ? 16 : 8) && !((size | shape.pitch) & size - 1);
    u64 total = shape.rows_with_guard * shape.pitch, words = (total + 15) / 16, row_bytes = shape.width * size;
    u32 first = blockIdx.x * blockDim.x + threadIdx.x, stride = gridDim.x * blockDim.x;
    Walk at(first * 16ull, stride * 16ull, shape.pitch);
    for (u64 word = first; word < words;) {
        uint4 found[IN_FLIGHT];
        u32 earlier[IN_FLIGHT];
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++) {
            u64 next = word + i * stride;
            if (next < total / 16) found[i] = __ldcs((const uint4 *)buffer + next);
            earlier[i] = merge && next < words ? __ldcs(states + next) : 0;
        }
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++, word += stride, at.advance()) {
            if (word >= words) break;
            u32 state = differing_bytes(found[i], make_uint4(filler, filler, filler, filler));
            bool in_buffer = at.row < shape.rows;
            if (regular && in_buffer && at.column + 16 <= row_bytes) {
                uint4 a = found[i], b = expected_bytes(kind, at.row * shape.width + (at.column >> shift));
                if ((a.x ^ b.x) | (a.y ^ b.y) | (a.z ^ b.z) | (a.w ^ b.w)) state |= differing_bytes(a, b) << 16;
            } else if ((in_buffer && at.column < row_bytes) || at.column + 16 > shape.pitch) {
                state = compare_bytes(buffer + word * 16, shape, at.row, at.column, sentinel);
            }
            __stcs(states + word, state | earlier[i]);
        }
    }
}

// The bits of the word that starts at offset `first` which lie in [start, end).
__device__ u32 bits_within(u64 first, u64 start, u64 end) {
    u32 skip = start > first ? min(start - first, 16ull) : 0, keep = end > first ? min(end - first, 16ull) : 0;
    return (1u << keep) - 1 & ~((1u << skip) - 1);
}

// Adds to `totals`: correct elements, then bytes written in the data, the padding and the guard.
extern "C" __global__ void tally(const u32 *states, u64 *totals, Shape shape) {
    u64 correct = 0, data = 0, padding = 0, guard = 0;
    u64 slots = (shape.pitch + shape.element_bytes - 1) / shape.element_bytes;
    for (Walk at(blockIdx.x * blockDim.x + threadIdx.x, gridDim.x * blockDim.x, slots); at.row < shape.rows_with_guard; at.advance()) {
        u64 start = at.row * shape.pitch + at.column * shape.element_bytes;
        u64 end = min(start + shape.element_bytes, (at.row + 1) * shape.pitch);
        u32 written = 0, differs = 0;
#pragma unroll 1
        for (u64 word = start / 16; word * 16 < end; word++) {
            u32 state = states[word], within = bits_within(word * 16, start, end);
            written += __popc(state & within), differs |= state >> 16 & within;
        }
        if (at.row >= shape.rows) guard += written;
        else if (at.column >= shape.width) padding += written;
        else data += written, correct += !differs;
    }
    u64 sums[] = {correct, data, padding, guard};
#pragma unroll
    for (int i = 0; i < 4; i++) {
#pragma unroll 1
        for (int lanes = 16; lanes; lanes /= 2) sums[i] += __shfl_down_sync(~0u, sums[i], lanes);
        if (threadIdx.x % 32 == 0 && sums[i]) atomicAdd(totals + i, sums[i]);
    }
}

// Which of WRITTEN, WRONG and UNTOUCHED occur in some bytes. Only the low half of each field counts.
struct Seen {
    u32 right = 0, wrong = 0, untouched = 0;

    __device__ void add(u32 state, u32 within) {
        right |= state & ~(state >> 16) & within, wrong |= state & state >> 16 & within, untouched |= ~state & within;
    }

    __device__ u32 marks() const {
        return (right & 0xffff ? WRITTEN : 0) | (wrong & 0xffff ? WRONG : 0) | (untouched & 0xffff ? UNTOUCHED : 0);
    }
};

// One lane's share of a rectangle, in groups of 64 bytes: four state words, read at once.
__device__ u32 scan(const uint4 *states, u64 pitch, u64 x0, u64 x1, u64 y0, u64 y1, u32 lane, u32 lanes) {
    if (x0 >= x1 || y0 >= y1) return 0;
    Seen seen;
    if ((pitch | x0 | x1) % 64 == 0) {
        u64 groups = (x1 - x0) / 64;
        u32 across = min((u64)lanes, groups), down = lanes / across;
        if (lane >= across * down) return 0;
        u64 top = y0 + lane / across, step = down * (pitch / 64);
        u32 rows = top < y1 ? (y1 - top + down - 1) / down : 0;
        for (u64 group = lane % across; group < groups; group += across) {
            const uint4 *from = states + (top * pitch + x0) / 64 + group;
#pragma unroll 1
            for (u32 first = 0; first < rows; first += 4) {
                // With no branch between them, four loads are in flight at once. The last row may be seen again.
#pragma unroll
                for (u32 i = 0; i < 4; i++) {
                    uint4 four = __ldg(from + min(first + i, rows - 1) * step);
                    seen.add(four.x, ~0u), seen.add(four.y, ~0u), seen.add(four.z, ~0u), seen.add(four.w, ~0u);
                }
            }
        }
        return seen.marks();
    }
    for (Walk at(lane, lanes, (x1 - x0 + 62) / 64 + 1); y0 + at.row < y1; at.advance()) {
        u64 start = (y0 + at.row) * pitch + x0, end = start + (x1 - x0), first = (start / 64 + at.column) * 64;
        if (first >= end) continue;
        uint4 four = __ldg(states + first / 64);
        seen.add(four.x, bits_within(first, start, end)), seen.add(four.y, bits_within(first + 16, start, end));
        seen.add(four.z, bits_within(first + 32, start, end)), seen.add(four.w, bits_within(first + 48, start, end));
    }
    return seen.marks();
}

// Makes a tile: a byte of marks for each cell, then each cell's sample. `lanes`, 1 or 32, share a cell.
extern "C" __global__ void __launch_bounds__(256, 4) reduce(const u8 *buffer, const uint4 *states, u8 *tile, Shape shape, Request request, u64 lanes_per_cell) {
    u32 lanes = lanes_per_cell, thread = blockIdx.x * blockDim.x + threadIdx.x, cell = thread / lanes, lane = thread % lanes;
    u32 columns = (request.end_byte - request.first_byte + request.cell_bytes - 1) / request.cell_bytes;
    u32 cells = columns * (u32)((request.end_row - request.first_row + request.cell_rows - 1) / request.cell_rows);
    if (cell >= cells) return;
    u64 x0 = request.first_byte + cell % columns * request.cell_bytes, x1 = min(x0 + request.cell_bytes, request.end_byte);
    u64 y0 = request.first_row + cell / columns * request.cell_rows, y1 = min(y0 + request.cell_rows, request.end_row);
    u64 row_bytes = shape.width * shape.element_bytes, last = min(y1, shape.rows);

    // The cell's data, its padding and its guard in turn, each named by its mark when nothing wrote to it.
    u32 marks = 0;
#pragma unroll 1
    for (int clean = UNTOUCHED; clean <= GUARD; clean = clean == UNTOUCHED ? PADDING : clean * 4) {
        u64 left = clean == PADDING ? max(x0, row_bytes) : x0, right = clean == UNTOUCHED ? min(x1, row_bytes) : x1;
        u64 top = clean == GUARD ? max(y0, shape.rows) : y0, bottom = clean == GUARD ? y1 : last;
        u32 seen = scan(states, shape.pitch, left, right, top, bottom, lane, lanes);
        marks |= clean == UNTOUCHED ? seen : (seen & UNTOUCHED ? clean : 0) | (seen & ~UNTOUCHED ? clean * 2 : 0);
    }
    for (u32 apart = lanes / 2; apart; apart /= 2) marks |= __shfl_xor_sync(~0u, marks, apart);

    if (lane == 0) tile[cell] = marks;
#pragma unroll 1
    for (u64 i = lane; i < request.sample_bytes; i += lanes)
        tile[cells + cell * request.sample_bytes + i] = x0 + i < x1 ? buffer[y0 * shape.pitch + x0 + i] : 0;
}
