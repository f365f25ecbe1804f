// libdpu's classes for C++11 and later. They only call the functions of dpu.h, and throw a DpuError if one fails.
#ifndef HPCSIM_DPU_HPP
#define HPCSIM_DPU_HPP

#include <atomic>
#include <functional>
#include <memory>
#include <ostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "dpu_log.h"
#include "dpu_management.h"

namespace dpu {

const unsigned ALLOCATE_ALL = DPU_ALLOCATE_ALL;

class DpuError : public std::runtime_error {
  public:
    static void throwOnErr(dpu_error_t status) {
        if (status != DPU_OK)
            throw DpuError(Text(const_cast<char *>(dpu_error_to_string(status)), free).get());
    }

    explicit DpuError(const std::string &text) : std::runtime_error(text) {}

  private:
    using Text = std::unique_ptr<char, void (*)(void *)>;
};

struct DpuSymbol {
    DpuSymbol(unsigned address, unsigned size) : cSymbol{address, size} {}
    dpu_symbol_t cSymbol;
};

struct DpuProgram {
    DpuSymbol get(const std::string &name) {
        DpuSymbol found(0, 0);
        DpuError::throwOnErr(dpu_get_symbol(cProgram, name.c_str(), &found.cSymbol));
        return found;
    }

    dpu_program_t *cProgram = nullptr;
};

// The transfers and the launch, which a DpuSet waits for and a DpuSetAsync queues. The destination always comes first.
class DpuSetOps {
    // A symbol, by its name or by its address.
    struct Place {
        Place(const char *text) : name(text) {}
        Place(const std::string &text) : name(text.c_str()) {}
        Place(const DpuSymbol &given) : symbol(given.cSymbol) {}
        const char *name = nullptr;
        dpu_symbol_t symbol{0, 0};
    };

    template <class T> using Each = std::vector<std::vector<T>>;

  public:
    void exec() { DpuError::throwOnErr(dpu_launch(cSet, queues ? DPU_ASYNCHRONOUS : DPU_SYNCHRONOUS)); }

    // One vector for all DPUs. Offsets and sizes count bytes.
    template <class T> void copy(Place to, unsigned offset, const std::vector<T> &from, unsigned size) {
        DpuError::throwOnErr(to.name ? dpu_broadcast_to(cSet, to.name, offset, from.data(), size, flags())
                                     : dpu_broadcast_to_symbol(cSet, to.symbol, offset, from.data(), size, flags()));
    }

    // A vector for each DPU.
    template <class T> void copy(Place to, unsigned offset, const Each<T> &from, unsigned size) { push(DPU_XFER_TO_DPU, to, offset, from, size); }

    template <class T> void copy(Place to, unsigned offset, const std::vector<T> &from) { copy(to, offset, from, bytesOf(from)); }
    template <class T> void copy(Place to, const std::vector<T> &from, unsigned size) { copy(to, 0u, from, size); }
    template <class T> void copy(Place to, const std::vector<T> &from) { copy(to, 0u, from); }

    template <class T> void copy(Each<T> &to, unsigned size, Place from, unsigned offset = 0) { push(DPU_XFER_FROM_DPU, from, offset, to, size); }
    template <class T> void copy(Each<T> &to, Place from, unsigned offset = 0) { push(DPU_XFER_FROM_DPU, from, offset, to, bytesOf(to)); }

    // The blocks are a get_block_t, or anything that can be called like its function without the last argument.
    template <class F> void copyScatterGather(Place to, unsigned offset, F blocks, unsigned size, bool checkLength = true) {
        scatter(DPU_XFER_TO_DPU, to, offset, describe(blocks), size, checkLength);
    }
    template <class F> void copyScatterGather(Place to, F blocks, unsigned size, bool checkLength = true) {
        scatter(DPU_XFER_TO_DPU, to, 0, describe(blocks), size, checkLength);
    }
    template <class F> void copyScatterGather(F blocks, unsigned size, Place from, unsigned offset, bool checkLength = true) {
        scatter(DPU_XFER_FROM_DPU, from, offset, describe(blocks), size, checkLength);
    }
    template <class F> void copyScatterGather(F blocks, unsigned size, Place from, bool checkLength = true) {
        scatter(DPU_XFER_FROM_DPU, from, 0, describe(blocks), size, checkLength);
    }

    dpu_set_t cSet;

  protected:
    DpuSetOps(dpu_set_t set, bool async) : cSet(set), queues(async) {}

  private:
    bool queues;

    dpu_xfer_flags_t flags() const { return queues ? DPU_XFER_ASYNC : DPU_XFER_DEFAULT; }

    template <class T> static unsigned bytesOf(const std::vector<T> &one) { return one.size() * sizeof(T); }

    template <class T> static unsigned bytesOf(const Each<T> &all) {
        for (const auto &one : all)
            if (one.size() != all[0].size())
                throw DpuError("DPU_ERR_INVALID_MEMORY_TRANSFER: the vectors differ in length, so give the size of the transfer");
        return all.empty() ? 0 : all[0].size() * sizeof(T);
    }

    template <class T> void push(dpu_xfer_t direction, Place place, unsigned offset, const Each<T> &buffers, unsigned size) {
        dpu_set_t each;
        size_t i;
        DPU_FOREACH (cSet, each, i) {
            if (i >= buffers.size())
                throw DpuError("DPU_ERR_INVALID_MEMORY_TRANSFER: there is no vector for DPU " + std::to_string(i));
            DpuError::throwOnErr(dpu_prepare_xfer(each, const_cast<T *>(buffers[i].data())));
        }
        DpuError::throwOnErr(place.name ? dpu_push_xfer(cSet, direction, place.name, offset, size, flags())
                                        : dpu_push_xfer_symbol(cSet, direction, place.symbol, offset, size, flags()));
    }

    static get_block_t describe(get_block_t &blocks) { return blocks; }

    template <class F> static get_block_t describe(F &blocks) {
        return {[](sg_block_info *out, uint32_t dpu, uint32_t block, void *f) -> bool { return (*static_cast<F *>(f))(out, dpu, block); }, &blocks, sizeof blocks};
    }

    void scatter(dpu_xfer_t direction, Place place, unsigned offset, get_block_t blocks, unsigned size, bool checkLength) {
        auto how = dpu_sg_xfer_flags_t((queues ? DPU_SG_XFER_ASYNC : 0) | (checkLength ? 0 : DPU_SG_XFER_DISABLE_LENGTH_CHECK));
        DpuError::throwOnErr(place.name ? dpu_push_sg_xfer(cSet, direction, place.name, offset, size, &blocks, how)
                                        : dpu_push_sg_xfer_symbol(cSet, direction, place.symbol, offset, size, &blocks, how));
    }
};

class DpuSetAsync;

// An allocation is freed with its last copy.
class DpuSet : public DpuSetOps {
    friend class DpuSetAsync;

  public:
    static DpuSet allocate(unsigned dpus = ALLOCATE_ALL, const std::string &profile = "") { return own(dpu_alloc, dpus, profile); }
    static DpuSet allocateRanks(unsigned ranks = ALLOCATE_ALL, const std::string &profile = "") { return own(dpu_alloc_ranks, ranks, profile); }

    std::vector<DpuSet *> &dpus() { return parts(byDpu, true); }
    std::vector<DpuSet *> &ranks() { return parts(byRank, false); }

    DpuProgram load(const std::string &path) {
        DpuProgram program;
        DpuError::throwOnErr(dpu_load(cSet, path.c_str(), &program.cProgram));
        return program;
    }

    void log(std::ostream &out) {
        for (DpuSet *one : dpus()) {
            char *text = nullptr;
            size_t size = 0;
            FILE *stream = open_memstream(&text, &size);
            DpuError::throwOnErr(stream ? DPU_OK : DPU_ERR_SYSTEM);
            dpu_error_t status = dpu_log_read(one->cSet, stream);
            fclose(stream);
            out.write(text, size);
            free(text);
            DpuError::throwOnErr(status);
        }
    }

    inline DpuSetAsync async();

  private:
    std::shared_ptr<dpu_set_t> allocation;
    std::vector<std::shared_ptr<DpuSet>> children;
    std::vector<DpuSet *> byDpu, byRank;

    explicit DpuSet(dpu_set_t set) : DpuSetOps(set, false) {}

    static DpuSet own(dpu_error_t (*take)(uint32_t, const char *, dpu_set_t *), unsigned count, const std::string &profile) {
        dpu_set_t taken;
        DpuError::throwOnErr(take(count, profile.c_str(), &taken));
        DpuSet set(taken);
        set.allocation.reset(new dpu_set_t(taken), [](dpu_set_t *whole) { dpu_free(*whole), delete whole; });
        set.dpus(); // now, since several threads may ask for them later
        for (DpuSet *rank : set.ranks())
            rank->dpus();
        return set;
    }

    std::vector<DpuSet *> &parts(std::vector<DpuSet *> &found, bool ofOneDpu) {
        if (found.empty())
            for (hpcsim_dpu_walk walk = hpcsim_dpu_first(cSet, ofOneDpu); walk.more; hpcsim_dpu_next(&walk)) {
                children.emplace_back(new DpuSet(walk.item));
                found.push_back(children.back().get());
            }
        return found;
    }
};

using CallbackFn = std::function<void(DpuSet &, unsigned)>;

class DpuSetAsync : public DpuSetOps {
    friend class DpuSet;

  public:
    void sync() { DpuError::throwOnErr(dpu_sync(cSet)); }

    void call(const CallbackFn &function, bool blocks = true, bool once = false) {
        uint32_t ranks;
        DpuError::throwOnErr(dpu_get_nr_ranks(cSet, &ranks));
        auto how = dpu_callback_flags_t(DPU_CALLBACK_ASYNC | (blocks ? 0 : DPU_CALLBACK_NONBLOCKING) | (once ? DPU_CALLBACK_SINGLE_CALL : 0));
        DpuError::throwOnErr(dpu_callback(cSet, Calls::make, new Calls{function, {once ? 1 : ranks}}, how));
    }

  private:
    explicit DpuSetAsync(dpu_set_t set) : DpuSetOps(set, true) {}

    struct Calls {
        CallbackFn function;
        std::atomic_uint left;

        static dpu_error_t make(dpu_set_t set, uint32_t index, void *argument) {
            Calls *calls = static_cast<Calls *>(argument);
            DpuSet part(set);
            calls->function(part, index);
            if (--calls->left == 0)
                delete calls;
            return DPU_OK;
        }
    };
};

inline DpuSetAsync DpuSet::async() { return DpuSetAsync(cSet); }

} // namespace dpu

#endif
