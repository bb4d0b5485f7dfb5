// <map> and <set>

namespace std {

template <class Key, class T, class Compare, bool AllowsTwins> class __ordered {
    typedef __shown_as<Key, T> __shown;
    __red_black_tree __nodes;
    mutable Compare __before;

public:
    typedef Key key_type;
    typedef Compare key_compare;
    __RING_MEMBERS(T, __shown)
    __REVERSE_MEMBERS

    __ordered() : __before() {}
    explicit __ordered(const Compare &before) : __before(before) {}
    template <class I, __if_iterator<I> = 0>
    __ordered(I first, I last, const Compare &before = Compare()) : __before(before) { insert(first, last); }
    __ordered(initializer_list<T> items, const Compare &before = Compare())
        : __before(before) { insert(items); }
    __ordered(const __ordered &other)
        : __before(other.__before) { __nodes.root = __copy(other.__nodes.root); }
    __ordered(__ordered &&other) noexcept : __before(other.__before) { __nodes.swap(other.__nodes); }
    ~__ordered() { clear(); }

    __ordered &operator=(const __ordered &other) { return this == &other ? *this : *this = __ordered(other); }
    __ordered &operator=(__ordered &&other) noexcept {
        clear();
        swap(other);
        return *this;
    }
    void swap(__ordered &other) noexcept {
        __nodes.swap(other.__nodes);
        if constexpr (!__is_empty(Compare)) std::swap(__before, other.__before);
    }
    Compare key_comp() const { return __before; }

    iterator find(const Key &key) { return iterator(__find(key)); }
    const_iterator find(const Key &key) const { return const_iterator(__find(key)); }
    iterator lower_bound(const Key &key) { return iterator(__bound(key, false)); }
    const_iterator lower_bound(const Key &key) const { return const_iterator(__bound(key, false)); }
    iterator upper_bound(const Key &key) { return iterator(__bound(key, true)); }
    const_iterator upper_bound(const Key &key) const { return const_iterator(__bound(key, true)); }
    pair<iterator, iterator> equal_range(const Key &key) { return {lower_bound(key), upper_bound(key)}; }
    pair<const_iterator, const_iterator> equal_range(const Key &key) const {
        return {lower_bound(key), upper_bound(key)};
    }
    size_t count(const Key &key) const {
        if constexpr (AllowsTwins) return std::distance(lower_bound(key), upper_bound(key));
        else return __find(key) != __nodes.end();
    }

    // Where twins are allowed, inserting always succeeds and gives only the iterator.
    typedef conditional_t<AllowsTwins, iterator, pair<iterator, bool>> __inserted;
    __inserted insert(const T &element) { return __add(std::__key_in<Key>(element), element); }
    __inserted insert(T &&element) { return __add(std::__key_in<Key>(element), std::move(element)); }
    template <class A, class B> __inserted insert(const pair<A, B> &both) { return __add_pair(both); }
    template <class A, class B> __inserted insert(pair<A, B> &&both) { return __add_pair(std::move(both)); }
    template <class V, __if<is_constructible_v<T, V>> = 0>
    iterator insert(const_iterator, V &&element) {
        static_assert(!AllowsTwins, "a hint for inserting into a `multimap` or `multiset` is not supported");
        return insert(std::forward<V>(element)).first;
    }
    template <class I, __if_iterator<I> = 0> void insert(I first, I last) {
        for (; first != last; ++first) insert(*first);
    }
    void insert(initializer_list<T> items) { insert(items.begin(), items.end()); }

    template <class... A> __inserted emplace(A &&...arguments) {
        __node *node = std::__new_node<T>(std::forward<A>(arguments)...);
        __node *later = __bound(__key(node), AllowsTwins);
        if constexpr (!AllowsTwins) {
            if (__has_key(later, __key(node))) return std::__delete_node<T>(node), __inserted(later, false);
        }
        return __link(later, node);
    }
    template <class K, class V, __if<__is_same(__bare<K>, Key) && !__is_same(Key, T)> = 0>
    __inserted emplace(K &&key, V &&value) {
        return __add(key, std::forward<K>(key), std::forward<V>(value));
    }

    iterator erase(const_iterator at) {
        iterator after(at.__at->next);
        __nodes.remove(at.__at);
        std::__delete_node<T>(at.__at);
        return after;
    }
    iterator erase(const_iterator first, const_iterator last) {
        if (first == begin() && last == end()) clear();
        else while (first != last) first = erase(first);
        return iterator(last.__at);
    }
    size_t erase(const Key &key) {
        size_t before = size();
        erase(lower_bound(key), upper_bound(key));
        return before - size();
    }
    void clear() {
        for (__node *node = __nodes.stop.previous; node != __nodes.end();)
            std::__delete_node<T>(std::exchange(node, node->previous));
        __nodes.forget_all();
        __nodes.root = nullptr;
    }

    __COMPARE_ELEMENTS(__ordered)

protected:
    template <class... A> __inserted __add(const Key &key, A &&...arguments) {
        __node *later = __bound(key, AllowsTwins);
        if constexpr (!AllowsTwins) {
            if (__has_key(later, key)) return __inserted(later, false);
        }
        return __link(later, std::__new_node<T>(std::forward<A>(arguments)...));
    }

private:
    static const Key &__key(const __node *node) { return std::__key_in<Key>(std::__value_in<T>(node)); }

    // The first node whose key is not less than this one or, past twins, is greater.
    __node *__bound(const Key &key, bool passes_twins) const {
        __node *bound = __nodes.end();
        for (__node *node = __nodes.root; node;) {
            bool goes_right = passes_twins ? !__before(key, __key(node)) : __before(__key(node), key);
            if (!goes_right) bound = node;
            node = node->children[goes_right];
        }
        return bound;
    }
    bool __has_key(const __node *bound, const Key &key) const {
        return bound != __nodes.end() && !__before(key, __key(bound));
    }
    __node *__find(const Key &key) const {
        __node *bound = __bound(key, false);
        return __has_key(bound, key) ? bound : __nodes.end();
    }

    __inserted __link(__node *later, __node *node) {
        __nodes.insert_before(later, node);
        if constexpr (AllowsTwins) return iterator(node);
        else return __inserted(node, true);
    }
    template <class Pair> __inserted __add_pair(Pair &&both) {
        if constexpr (__is_same(__bare<decltype(both.first)>, Key) && !__is_same(Key, T))
            return __add(both.first, std::forward<Pair>(both));
        else return emplace(std::forward<Pair>(both));
    }
    // Copies a subtree to the front of the ring: the node, then its right, then its left.
    __node *__copy(const __node *original) {
        if (!original) return nullptr;
        __node *node = std::__new_node<T>(std::as_const(std::__value_in<T>(original)));
        node->is_red = original->is_red;
        __nodes.adopt(node, 1, __copy(original->children[1]));
        __nodes.link_before(__nodes.first(), node);
        __nodes.adopt(node, 0, __copy(original->children[0]));
        return node;
    }
};

template <class Key, class Value, class Compare = less<Key>>
struct map : __ordered<Key, pair<const Key, Value>, Compare, false> {
    using __ordered<Key, pair<const Key, Value>, Compare, false>::__ordered;
    __MAP_MEMBERS("map::at")
};
template <class Key, class Value, class Compare = less<Key>>
struct multimap : __ordered<Key, pair<const Key, Value>, Compare, true> {
    using __ordered<Key, pair<const Key, Value>, Compare, true>::__ordered;
    typedef Value mapped_type;
};
template <class Key, class Compare = less<Key>> struct set : __ordered<Key, Key, Compare, false> {
    using __ordered<Key, Key, Compare, false>::__ordered;
};
template <class Key, class Compare = less<Key>> struct multiset : __ordered<Key, Key, Compare, true> {
    using __ordered<Key, Key, Compare, true>::__ordered;
};

}
