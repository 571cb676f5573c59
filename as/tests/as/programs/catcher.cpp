// Catches what the library throws.

extern "C" int printf(const char *, ...);

inline int &order() {
    static int digits;
    return digits;
}

void descend(int depth, void (*deepest)());

extern "C" void catch_all() {
    try {
        descend(1, [] { order() = 0; });
    } catch (double) {
        printf("wrong type\n");
    } catch (int thrown) {
        printf("unwound %d caught %d\n", order(), thrown);
    }
}
