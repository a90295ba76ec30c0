struct Codec {
    unsigned radix;
    explicit Codec(unsigned r) : radix(r) {}
    virtual void key();
#ifdef HIDDEN
    __attribute__((visibility("hidden"))) virtual unsigned step(unsigned v) const;
#else
    virtual unsigned step(unsigned v) const
    {
        return v + 1;
    }
#endif
};
