/* Lua's sources include this, as LUA_USER_H. */

/* The system's pow differs in its last bit from one processor to the next. api/math.rs defines ours. */
double shotcaller_pow(double base, double exponent);
#define luai_numpow(L, a, b) ((void)L, (b) == 2 ? (a) * (a) : shotcaller_pow(a, b))

/* Lua would seed its hashes from addresses and the clock. */
#define luai_makeseed(L) 0u
