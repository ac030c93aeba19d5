#include <keylink/keylink.hpp>

#if defined(FLOAT_KEYS)
auto misuse(const std::vector<double>& keys) { return keylink::Index<double>(keys).view(); }
#elif defined(FLOAT_QUERY)
auto misuse(keylink::IndexView<int> index) { return index.find(1.5); }
#elif defined(NARROWED_KEYS)
auto misuse(const std::vector<long>& keys) { return keylink::Index<int>(keys); }
#endif
