// Debian has fmt only as a shared library, which would load the shared libstdc++ as well and double a
// command's start-up time. This compiles fmt's out-of-line half into the programs instead.
#include <fmt/format-inl.h>

template auto fmt::detail::dragonbox::to_decimal(float) noexcept -> decimal_fp<float>;
template auto fmt::detail::dragonbox::to_decimal(double) noexcept -> decimal_fp<double>;
template auto fmt::detail::thousands_sep_impl(locale_ref) -> thousands_sep_result<char>;
template auto fmt::detail::decimal_point_impl(locale_ref) -> char;
template void fmt::detail::vformat_to(buffer<char>&, string_view,
                                      basic_format_args<basic_format_context<appender, char>>, locale_ref);
