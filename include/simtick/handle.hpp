// Part of simtick.hpp: what the classes that own a C handle share.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef SIMTICK_HANDLE_HPP
#define SIMTICK_HANDLE_HPP

#include <memory>
#include <type_traits>

#include "error.hpp"

namespace simtick {
inline namespace SIMTICK_NAMESPACE_ {

namespace detail {

template <class Raw, void (*Free)(Raw *)>
class handle {
public:
    // For the C functions. It stays owned by this object.
    Raw *get() const noexcept { return raw_.get(); }
    explicit operator bool() const noexcept { return raw_ != nullptr; }

protected:
    handle() = default;
    explicit handle(Raw *raw) noexcept : raw_(raw) {}
    void reset() noexcept { raw_.reset(); }

private:
    struct deleter {
        void operator()(Raw *raw) const noexcept { Free(raw); }
    };
    std::unique_ptr<Raw, deleter> raw_;
};

// Marks the constructors that take over a C handle.
struct adopt {
    explicit adopt() = default;
};

// A uint64_t argument that refuses to drop a fraction.
struct integer {
    uint64_t value;
    constexpr integer(uint64_t number = 0) noexcept : value(number) {}
    template <class Class, class = std::enable_if_t<std::is_class_v<Class> && std::is_convertible_v<Class &, uint64_t>>>
    constexpr integer(const Class &number) : value(number) {}
    template <class Number, std::enable_if_t<std::is_floating_point_v<Number>, int> = 0>
    integer(Number) = delete;  // This argument is a whole number, and would lose its fraction.
};

}  // namespace detail

}  // namespace SIMTICK_NAMESPACE_
}  // namespace simtick

#endif
