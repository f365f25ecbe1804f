#include <dpu>
#include <iostream>

using Rows = std::vector<std::vector<uint64_t>>;

int main() {
    auto set = dpu::DpuSet::allocate(66, "sgXferEnable=true");
    auto data = set.load("./kernel").get("data");
    Rows sent(66, {10, 20}), got(66, {0, 0});
    sent[65][0] = 30;
    set.copy("turns", std::vector<uint32_t>{5});
    set.copy(data, sent);
    auto queue = set.async();
    queue.exec();
    queue.copy(got, "data");
    queue.call([&](dpu::DpuSet &whole, unsigned) { std::cout << whole.ranks().size() << " " << got[0][1] << " " << got[65][0] << "\n"; }, true, true);
    queue.sync();
    set.copyScatterGather([&](sg_block_info *out, uint32_t dpu, uint32_t block) { return *out = {reinterpret_cast<uint8_t *>(&got[dpu][0]), 8}, block == 0; }, 8, "data", 8u);
    std::cout << got[65][0] << "\n";
    set.ranks()[1]->dpus()[1]->log(std::cout);
    try {
        set.copy("turns", 4, std::vector<uint32_t>{5});
    } catch (const dpu::DpuError &error) {
        std::cout << error.what() << "\n";
    }
}
