// <queue> and <stack>

namespace std {

// The standard names the container `c`.
#define __ADAPTER_MEMBERS(Type) \
    typedef T value_type; \
    typedef size_t size_type; \
    typedef Container container_type; \
    size_t size() const { return c.size(); } \
    bool empty() const { return c.empty(); } \
    void swap(Type &other) { std::swap(*this, other); } \
    void push(const T &value) { emplace(value); } \
    void push(T &&value) { emplace(std::move(value)); }

template <class T, class Container = deque<T>> class stack {
protected:
    Container c;

public:
    stack() {}
    explicit stack(Container items) : c(std::move(items)) {}
    T &top() { return c.back(); }
    const T &top() const { return c.back(); }
    template <class... A> T &emplace(A &&...arguments) {
        return c.emplace_back(std::forward<A>(arguments)...);
    }
    void pop() { c.pop_back(); }
    __ADAPTER_MEMBERS(stack)
};

template <class T, class Container = deque<T>> class queue {
protected:
    Container c;

public:
    queue() {}
    explicit queue(Container items) : c(std::move(items)) {}
    T &front() { return c.front(); }
    const T &front() const { return c.front(); }
    T &back() { return c.back(); }
    const T &back() const { return c.back(); }
    template <class... A> T &emplace(A &&...arguments) {
        return c.emplace_back(std::forward<A>(arguments)...);
    }
    void pop() { c.pop_front(); }
    __ADAPTER_MEMBERS(queue)
};

template <class T, class Container = vector<T>, class Compare = less<T>> class priority_queue {
protected:
    Container c;
    Compare comp;

public:
    priority_queue() : comp() {}
    explicit priority_queue(const Compare &before, Container items = Container())
        : c(std::move(items)), comp(before) {
        std::make_heap(c.begin(), c.end(), comp);
    }
    template <class I, __if_iterator<I> = 0>
    priority_queue(I first, I last, const Compare &before = Compare())
        : priority_queue(before, Container(first, last)) {}

    const T &top() const { return c.front(); }
    template <class... A> void emplace(A &&...arguments) {
        c.emplace_back(std::forward<A>(arguments)...);
        std::push_heap(c.begin(), c.end(), comp);
    }
    void pop() {
        std::pop_heap(c.begin(), c.end(), comp);
        c.pop_back();
    }
    __ADAPTER_MEMBERS(priority_queue)
};

}
