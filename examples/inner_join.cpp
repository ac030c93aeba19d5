// An inner join of customers with their orders, on a GPU if there is one.
#include <cstdint>
#include <cstdio>
#include <utility>
#include <vector>

#include <keylink/keylink.hpp>

int main() try {
  const std::vector<int> customers{42, 7, 99, 13};
  const std::vector<int> order_customers{7, 42, 7, 5, 13, 7};
  const std::vector<int> order_prices{250, 1200, 80, 45, 600, 310};

  keylink::Options options;
  options.device = keylink::gpu_count() > 0 ? keylink::Device::cuda() : keylink::Device::cpu();
  const keylink::MultiMap<int, int> orders(order_customers, order_prices, options);

  std::vector<std::int64_t> rows(orders.count_matches(customers));
  std::vector<int> prices(rows.size());
  orders.retrieve(customers, rows, prices);

  // The matches come in the order of two nested loops.
  std::vector<std::pair<int, int>> joined;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    joined.emplace_back(customers[rows[i]], prices[i]);
    std::printf("customer %d paid %d\n", customers[rows[i]], prices[i]);
  }
  std::vector<std::pair<int, int>> expected;
  for (const int customer : customers) {
    for (std::size_t i = 0; i < order_customers.size(); ++i) {
      if (order_customers[i] == customer) expected.emplace_back(customer, order_prices[i]);
    }
  }
  return joined == expected ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "inner_join: %s\n", error.what());
  return 1;
}
