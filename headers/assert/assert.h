/* assert, as something to prove. Like the C library's, this header may be included again. */
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
__attribute__((host, device)) void __gp_assert(bool);
#define assert(...) __gp_assert(static_cast<bool>(__VA_ARGS__))
#endif
