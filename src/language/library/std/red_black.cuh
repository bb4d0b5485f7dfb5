// The red-black tree under `map` and `set`. It knows nothing of keys. Side 0 is the left.

namespace std {

struct __red_black_tree : __ring {
    __node *root = nullptr;

    void swap(__red_black_tree &other) {
        __ring::swap(other);
        std::swap(root, other.root);
    }

    // Adds a node just before `later` in the order.
    void insert_before(__node *later, __node *node) {
        if (!root) root = node;
        else if (later != end() && !later->children[0]) adopt(later, 0, node);
        else adopt(later->previous, 1, node);
        link_before(later, node);
        node->is_red = true;
        mend_two_reds(node);
    }

    void remove(__node *node) {
        // A node with two children gives its place to its successor, whose own place is then the one lost.
        __node *lost = node->children[0] && node->children[1] ? node->next : node;
        __node *child = lost->children[lost->children[0] ? 0 : 1];
        __node *parent = lost->parent == node ? lost : lost->parent;
        bool was_red = lost->is_red;
        replace(lost, child);
        if (lost != node) {
            replace(node, lost);
            adopt(lost, 0, node->children[0]);
            adopt(lost, 1, node->children[1]);
            lost->is_red = node->is_red;
        }
        unlink(node);
        if (!was_red) mend_missing_black(child, parent);
    }

    static void adopt(__node *parent, int side, __node *child) {
        parent->children[side] = child;
        if (child) child->parent = parent;
    }

private:
    static bool is_red(const __node *node) { return node && node->is_red; }
    static int side_of(const __node *node) { return node->parent->children[1] == node; }

    void replace(__node *old, __node *node) {
        if (old->parent) return adopt(old->parent, side_of(old), node);
        root = node;
        if (node) node->parent = nullptr;
    }
    // The node goes down to this side, and its other child comes up.
    void rotate(__node *node, int side) {
        __node *rising = node->children[!side];
        adopt(node, !side, rising->children[side]);
        replace(node, rising);
        adopt(rising, side, node);
    }

    void mend_two_reds(__node *node) {
        while (is_red(node->parent)) {
            __node *parent = node->parent;
            __node *grandparent = parent->parent;
            int side = side_of(parent);
            __node *uncle = grandparent->children[!side];
            grandparent->is_red = true;
            if (is_red(uncle)) {
                parent->is_red = uncle->is_red = false;
                node = grandparent;
                continue;
            }
            if (side_of(node) != side) rotate(parent, side);
            grandparent->children[side]->is_red = false;
            rotate(grandparent, !side);
            break;
        }
        root->is_red = false;
    }

    // The paths through `node`, which may be null, have one black node too few.
    void mend_missing_black(__node *node, __node *parent) {
        while (node != root && !is_red(node)) {
            int side = parent->children[0] != node;
            if (is_red(parent->children[!side])) {
                parent->children[!side]->is_red = false;
                parent->is_red = true;
                rotate(parent, side);
            }
            __node *sibling = parent->children[!side];
            if (!is_red(sibling->children[0]) && !is_red(sibling->children[1])) {
                sibling->is_red = true;
                node = parent;
                parent = node->parent;
                continue;
            }
            if (!is_red(sibling->children[!side])) {
                sibling->is_red = true;
                rotate(sibling, !side);
                sibling = parent->children[!side];
            }
            sibling->is_red = parent->is_red;
            parent->is_red = sibling->children[!side]->is_red = false;
            return rotate(parent, side);
        }
        if (node) node->is_red = false;
    }
};

}
