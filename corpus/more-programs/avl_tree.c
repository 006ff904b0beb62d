/* An AVL tree on the heap, with a comparison callback: inserts, look-ups, removals and walks. */
#include <stddef.h>
#include <stdint.h>

#ifndef SCALE
#define SCALE 450
#endif

int printf(const char *, ...);
void *malloc(size_t);
void free(void *);

typedef struct Node {
    struct Node *left, *right;
    int key, height;
    long value;
} Node;

typedef struct {
    Node *root;
    int (*compare)(int, int);
    size_t count;
} Tree;

static int ascending(int a, int b) { return (a > b) - (a < b); }
static int descending(int a, int b) { return (a < b) - (a > b); }

static int height(const Node *n) { return n ? n->height : 0; }

static void measure(Node *n) {
    int l = height(n->left), r = height(n->right);
    n->height = 1 + (l > r ? l : r);
}

static Node *rotate_right(Node *n) {
    Node *top = n->left;
    n->left = top->right;
    top->right = n;
    measure(n);
    measure(top);
    return top;
}

static Node *rotate_left(Node *n) {
    Node *top = n->right;
    n->right = top->left;
    top->left = n;
    measure(n);
    measure(top);
    return top;
}

static Node *balance(Node *n) {
    measure(n);
    int lean = height(n->left) - height(n->right);
    if (lean > 1) {
        if (height(n->left->left) < height(n->left->right))
            n->left = rotate_left(n->left);
        return rotate_right(n);
    }
    if (lean < -1) {
        if (height(n->right->right) < height(n->right->left))
            n->right = rotate_right(n->right);
        return rotate_left(n);
    }
    return n;
}

static Node *insert(Tree *t, Node *n, int key, long value) {
    if (!n) {
        n = malloc(sizeof *n);
        *n = (Node){NULL, NULL, key, 1, value};
        t->count++;
        return n;
    }
    int order = t->compare(key, n->key);
    if (order < 0)
        n->left = insert(t, n->left, key, value);
    else if (order > 0)
        n->right = insert(t, n->right, key, value);
    else
        n->value += value;
    return balance(n);
}

static Node *erase(Tree *t, Node *n, int key) {
    if (!n)
        return NULL;
    int order = t->compare(key, n->key);
    if (order < 0) {
        n->left = erase(t, n->left, key);
    } else if (order > 0) {
        n->right = erase(t, n->right, key);
    } else if (n->left && n->right) {
        Node *next = n->right;
        while (next->left)
            next = next->left;
        n->key = next->key;
        n->value = next->value;
        n->right = erase(t, n->right, next->key);
    } else {
        Node *child = n->left ? n->left : n->right;
        free(n);
        t->count--;
        return child;
    }
    return balance(n);
}

static const Node *find(const Tree *t, int key) {
    const Node *n = t->root;
    for (int order; n && (order = t->compare(key, n->key)) != 0;)
        n = order < 0 ? n->left : n->right;
    return n;
}

static uint64_t drain(Node *n, uint64_t h) {
    if (!n)
        return h;
    h = drain(n->left, h) * 33 + (uint64_t)(n->key ^ n->value);
    h = drain(n->right, h);
    free(n);
    return h;
}

int main(void) {
    uint64_t sum = 0;
    uint32_t state = 1;
    for (int it = 0; it < SCALE; it++) {
        Tree tree = {NULL, it % 2 ? descending : ascending, 0};
        for (int i = 0; i < 4000; i++) {
            state = state * 1103515245u + 12345u;
            int key = (int)(state >> 16) % 2000;
            if (i % 4 < 2) {
                tree.root = insert(&tree, tree.root, key, i);
            } else if (i % 4 == 2) {
                const Node *found = find(&tree, key);
                sum += found ? (uint64_t)found->value : 1;
            } else {
                tree.root = erase(&tree, tree.root, key);
            }
        }
        sum = drain(tree.root, sum + tree.count);
    }
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
