#pragma once

// Catch2 3 where it is installed, else Catch2 2.13. Both offer Catch::Approx through this header.
#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_approx.hpp>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_all.hpp>
#include <catch2/matchers/catch_matchers_all.hpp>
#else
#include <catch2/catch.hpp>

// The names that Catch2 3 gave these, so that tests use one spelling.
namespace Catch { // NOLINT(readability-identifier-naming)
using Detail::Approx;
namespace Matchers { // NOLINT(readability-identifier-naming)
inline auto ContainsSubstring(const std::string& Text) { return Contains(Text); }
} // namespace Matchers
} // namespace Catch
#endif
