// <list>

namespace std {

template <class T> class list {
    __ring __nodes;

public:
    __RING_MEMBERS(T, T)
    __REVERSE_MEMBERS

    list() noexcept {}
    explicit list(size_t count) : list() { resize(count); }
    list(size_t count, const T &value) : list() { insert(end(), count, value); }
    template <class I, __if_iterator<I> = 0> list(I first, I last) : list() { insert(end(), first, last); }
    list(initializer_list<T> items) : list(items.begin(), items.end()) {}
    list(const list &other) : list(other.begin(), other.end()) {}
    list(list &&other) noexcept { swap(other); }
    ~list() { clear(); }

    list &operator=(const list &other) {
        if (this != &other) assign(other.begin(), other.end());
        return *this;
    }
    list &operator=(list &&other) noexcept {
        clear();
        swap(other);
        return *this;
    }
    list &operator=(initializer_list<T> items) { return assign(items.begin(), items.end()), *this; }
    template <class I, __if_iterator<I> = 0> void assign(I first, I last) {
        iterator at = begin();
        for (; at != end() && first != last; ++at, (void)++first) *at = *first;
        insert(erase(at, end()), first, last);
    }

    T &front() { return *begin(); }
    const T &front() const { return *begin(); }
    T &back() { return *--end(); }
    const T &back() const { return *--end(); }

    template <class... A> iterator emplace(const_iterator at, A &&...arguments) {
        __node *node = std::__new_node<T>(std::forward<A>(arguments)...);
        __nodes.link_before(at.__at, node);
        return iterator(node);
    }
    template <class... A>
    T &emplace_back(A &&...arguments) { return *emplace(end(), std::forward<A>(arguments)...); }
    template <class... A>
    T &emplace_front(A &&...arguments) { return *emplace(begin(), std::forward<A>(arguments)...); }
    void push_back(const T &value) { emplace_back(value); }
    void push_back(T &&value) { emplace_back(std::move(value)); }
    void push_front(const T &value) { emplace_front(value); }
    void push_front(T &&value) { emplace_front(std::move(value)); }
    iterator insert(const_iterator at, const T &value) { return emplace(at, value); }
    iterator insert(const_iterator at, T &&value) { return emplace(at, std::move(value)); }
    iterator insert(const_iterator at, size_t count, const T &value) {
        __node *before = at.__at->previous;
        for (; count > 0; count--) emplace(at, value);
        return iterator(before->next);
    }
    template <class I, __if_iterator<I> = 0> iterator insert(const_iterator at, I first, I last) {
        __node *before = at.__at->previous;
        for (; first != last; ++first) emplace(at, *first);
        return iterator(before->next);
    }
    iterator insert(const_iterator at, initializer_list<T> items) {
        return insert(at, items.begin(), items.end());
    }

    iterator erase(const_iterator at) {
        iterator after(at.__at->next);
        __nodes.unlink(at.__at);
        std::__delete_node<T>(at.__at);
        return after;
    }
    iterator erase(const_iterator first, const_iterator last) {
        while (first != last) first = erase(first);
        return iterator(last.__at);
    }
    void pop_front() { erase(begin()); }
    void pop_back() { erase(--end()); }
    void clear() { erase(begin(), end()); }
    void resize(size_t count) {
        if (count < size()) erase(std::next(begin(), count), end());
        while (size() < count) emplace_back();
    }
    void swap(list &other) noexcept { __nodes.swap(other.__nodes); }

    // What is removed is destroyed last, since the test may refer to it.
    template <class F> void remove_if(F test) {
        list removed;
        for (iterator at = begin(); at != end();) {
            iterator item = at++;
            if (test(*item)) removed.splice(removed.end(), *this, item);
        }
    }
    void remove(const T &value) {
        remove_if([&value](const T &item) { return item == value; });
    }
    void unique() {
        for (iterator at = begin(); (at = std::adjacent_find(at, end())) != end();) erase(std::next(at));
    }

    void splice(const_iterator at, list &other, const_iterator item) {
        if (at == item) return;
        other.__nodes.unlink(item.__at);
        __nodes.link_before(at.__at, item.__at);
    }
    void splice(const_iterator at, list &other, const_iterator first, const_iterator last) {
        while (first != last) splice(at, other, first++);
    }
    void splice(const_iterator at, list &other) { splice(at, other, other.begin(), other.end()); }
    void reverse() {
        for (iterator at = begin(); at != end();) {
            iterator item = at++;
            splice(begin(), *this, item);
        }
    }
    template <class F = less<>> void merge(list &other, F before = F()) {
        for (iterator at = begin(); this != &other && !other.empty();) {
            if (at == end() || before(other.front(), *at)) splice(at, other, other.begin());
            else ++at;
        }
    }
    template <class F = less<>> void sort(F before = F()) {
        if (size() < 2) return;
        list later;
        later.splice(later.end(), *this, std::next(begin(), size() / 2), end());
        sort(before);
        later.sort(before);
        merge(later, before);
    }

    __COMPARE_ELEMENTS(list)
};

}
