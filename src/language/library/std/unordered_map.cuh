// <unordered_map> and <unordered_set>
//
// Programs print these in the order of iteration, so it is libstdc++'s. The nodes of a bucket stand together.
// A new node goes before the others of its bucket or, if there are none, before all.

namespace std {

// The numbers of buckets that libstdc++ uses, as far as the limit on allocations lets a table grow.
const unsigned __bucket_counts[] = {
    2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89, 97, 103,
    109, 113, 127, 137, 139, 149, 157, 167, 179, 193, 199, 211, 227, 241, 257, 277, 293, 313, 337, 359, 383,
    409, 439, 467, 503, 541, 577, 619, 661, 709, 761, 823, 887, 953, 1031, 1109, 1193, 1289, 1381, 1493,
    1613, 1741, 1879, 2029, 2179, 2357, 2549, 2753, 2971, 3209, 3469, 3739, 4027, 4349, 4703, 5087, 5503,
    5953, 6427, 6949, 7517, 8123, 8783, 9497, 10273, 11113, 12011, 12983, 14033, 15173, 16411, 17749, 19183,
    20753, 22447, 24281, 26267, 28411, 30727, 33223, 35933, 38873, 42043, 45481, 49201, 53201, 57557, 62233,
    67307, 72817, 78779, 85229, 92203, 99733, 107897, 116731, 126271, 136607, 147793, 159871, 172933,
    187091, 202409, 218971, 236897, 256279, 277261, 299951, 324503, 351061, 379787, 410857, 444487, 480881,
    520241, 562841, 608903, 658753, 712697, 771049, 834181, 902483, 976369, 1056323, 1142821, 1236397,
    1337629, 1447153, 1565659, 1693859, 1832561, 1982627, 2144977, 2320627, 2510653, 2716249, 2938679,
    3179303, 3439651, 3721303, 4026031, 4355707, 4712381, 5098259
};

struct __hash_table : __ring {
    // The first node of each bucket. A table starts with none, and counts that as one.
    vector<__node *> buckets;

    void swap(__hash_table &other) {
        __ring::swap(other);
        buckets.swap(other.buckets);
    }
    size_t bucket_of(const __node *node) const { return node->hash % buckets.size(); }
    __node *first_for(size_t hash) const {
        return buckets.empty() ? nullptr : buckets[hash % buckets.size()];
    }
    __node *next_in_bucket(const __node *node) const {
        return node->next != end() && bucket_of(node->next) == bucket_of(node) ? node->next : nullptr;
    }

    void insert(__node *node) {
        if (count >= buckets.size()) rehash(buckets.empty() ? 12 : 2 * buckets.size());
        place(node);
    }
    void remove(__node *node) {
        __node *&head = buckets[bucket_of(node)];
        if (head == node) head = next_in_bucket(node);
        unlink(node);
    }
    void rehash(size_t least) {
        const unsigned *last = std::end(__bucket_counts);
        const unsigned *size = std::lower_bound(__bucket_counts, last, std::max(least, count + 1));
        if (size == last) __unsupported("a hash table of more than 5 million buckets");
        if (*size == buckets.size()) return;
        buckets = vector<__node *>(*size);
        __node *node = first();
        forget_all();
        while (node != end()) place(std::exchange(node, node->next));
    }

private:
    void place(__node *node) {
        __node *&head = buckets[bucket_of(node)];
        link_before(head ? head : first(), node);
        head = node;
    }
};

template <class Key, class T, class Hash, class Equal> class __unordered {
    typedef __shown_as<Key, T> __shown;
    __hash_table __nodes;
    Hash __hash;
    Equal __same;

public:
    typedef Key key_type;
    __RING_MEMBERS(T, __shown)

    __unordered() : __hash(), __same() {}
    explicit __unordered(size_t buckets, const Hash &hash = Hash(), const Equal &same = Equal())
        : __hash(hash), __same(same) {
        if (buckets > 0) rehash(buckets);
    }
    template <class I, __if_iterator<I> = 0> __unordered(I first, I last)
        : __unordered() { insert(first, last); }
    __unordered(initializer_list<T> items) : __unordered() { insert(items); }
    __unordered(const __unordered &other) : __hash(other.__hash), __same(other.__same) {
        __nodes.buckets.resize(other.__nodes.buckets.size());
        for (const_iterator at = other.begin(); at != other.end(); ++at) {
            __node *node = std::__new_node<T>(*at);
            node->hash = at.__at->hash;
            __nodes.link_before(__nodes.end(), node);
            if (!__nodes.first_for(node->hash)) __nodes.buckets[__nodes.bucket_of(node)] = node;
        }
    }
    __unordered(__unordered &&other) noexcept : __hash(other.__hash), __same(other.__same) {
        __nodes.swap(other.__nodes);
    }
    ~__unordered() { clear(); }

    __unordered &operator=(const __unordered &other) {
        return this == &other ? *this : *this = __unordered(other);
    }
    __unordered &operator=(__unordered &&other) noexcept {
        __unordered old(std::move(*this));
        swap(other);
        return *this;
    }
    void swap(__unordered &other) noexcept {
        __nodes.swap(other.__nodes);
        if constexpr (!__is_empty(Hash)) std::swap(__hash, other.__hash);
        if constexpr (!__is_empty(Equal)) std::swap(__same, other.__same);
    }

    size_t bucket_count() const { return std::max<size_t>(__nodes.buckets.size(), 1); }
    float load_factor() const { return (float)size() / bucket_count(); }
    void rehash(size_t buckets) { __nodes.rehash(buckets); }
    void reserve(size_t count) { __nodes.rehash(count); }

    iterator find(const Key &key) { return iterator(__find(key, __hash(key))); }
    const_iterator find(const Key &key) const { return const_iterator(__find(key, __hash(key))); }
    size_t count(const Key &key) const { return find(key) != end(); }

    typedef pair<iterator, bool> __inserted;
    __inserted insert(const T &element) { return __add(std::__key_in<Key>(element), element); }
    __inserted insert(T &&element) {
        if constexpr (__is_same(Key, T)) return __add(element, std::move(element));
        else return emplace(std::move(element));
    }
    template <class A, class B> __inserted insert(const pair<A, B> &both) { return emplace(both); }
    template <class A, class B> __inserted insert(pair<A, B> &&both) { return emplace(std::move(both)); }
    template <class V, __if<is_constructible_v<T, V>> = 0>
    iterator insert(const_iterator, V &&element) { return insert(std::forward<V>(element)).first; }
    template <class I, __if_iterator<I> = 0> void insert(I first, I last) {
        for (; first != last; ++first) insert(*first);
    }
    void insert(initializer_list<T> items) { insert(items.begin(), items.end()); }
    template <class... A> __inserted emplace(A &&...arguments) {
        __node *node = std::__new_node<T>(std::forward<A>(arguments)...);
        node->hash = __hash(__key(node));
        __node *twin = __find(__key(node), node->hash);
        if (twin != __nodes.end()) return std::__delete_node<T>(node), __inserted(twin, false);
        __nodes.insert(node);
        return __inserted(node, true);
    }

    iterator erase(const_iterator at) {
        iterator after(at.__at->next);
        __nodes.remove(at.__at);
        std::__delete_node<T>(at.__at);
        return after;
    }
    iterator erase(const_iterator first, const_iterator last) {
        while (first != last) first = erase(first);
        return iterator(last.__at);
    }
    size_t erase(const Key &key) {
        iterator found = find(key);
        return found == end() ? 0 : (erase(found), 1);
    }
    void clear() { erase(begin(), end()); }

    bool operator==(const __unordered &other) const {
        for (const T &element : *this) {
            const_iterator twin = other.find(std::__key_in<Key>(element));
            if (twin == other.end() || !(*twin == element)) return false;
        }
        return size() == other.size();
    }
    bool operator!=(const __unordered &other) const { return !(*this == other); }

protected:
    template <class... A> __inserted __add(const Key &key, A &&...arguments) {
        size_t hash = __hash(key);
        __node *twin = __find(key, hash);
        if (twin != __nodes.end()) return __inserted(twin, false);
        __node *node = std::__new_node<T>(std::forward<A>(arguments)...);
        node->hash = hash;
        __nodes.insert(node);
        return __inserted(node, true);
    }
    // Assigning a list keeps the buckets.
    void __refill(initializer_list<T> items) {
        clear();
        if (bucket_count() < items.size()) rehash(items.size());
        insert(items);
    }

private:
    static const Key &__key(const __node *node) { return std::__key_in<Key>(std::__value_in<T>(node)); }
    __node *__find(const Key &key, size_t hash) const {
        for (__node *node = __nodes.first_for(hash); node; node = __nodes.next_in_bucket(node))
            if (node->hash == hash && __same(key, __key(node))) return node;
        return __nodes.end();
    }
};

template <class Key, class Value, class Hash = hash<Key>, class Equal = equal_to<Key>>
struct unordered_map : __unordered<Key, pair<const Key, Value>, Hash, Equal> {
    using __unordered<Key, pair<const Key, Value>, Hash, Equal>::__unordered;
    unordered_map &operator=(initializer_list<pair<const Key, Value>> items) {
        return this->__refill(items), *this;
    }
    __MAP_MEMBERS("unordered_map::at")
};
template <class Key, class Hash = hash<Key>, class Equal = equal_to<Key>>
struct unordered_set : __unordered<Key, Key, Hash, Equal> {
    using __unordered<Key, Key, Hash, Equal>::__unordered;
    unordered_set &operator=(initializer_list<Key> items) { return this->__refill(items), *this; }
};

}
