// Throws through frames with destructors. `order` is in a COMDAT group here and in the other file.

inline int &order() {
    static int digits;
    return digits;
}

struct Mark {
    int digit;
    ~Mark() { order() = 10 * order() + digit; }
};

void descend(int depth, void (*deepest)()) {
    Mark mark{depth};
    if (depth == 3) {
        deepest();
        throw 7;
    }
    descend(depth + 1, deepest);
}
