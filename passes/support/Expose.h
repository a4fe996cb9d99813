// Access to private members of LLVM's and Polly's classes, where they offer no other.
#ifndef FP_PASSES_SUPPORT_EXPOSE_H
#define FP_PASSES_SUPPORT_EXPOSE_H

namespace footprint
{

/// An explicit instantiation may name a private member. Declare "Pointer memberOf(Pointer)" beside
/// it; the argument only selects the overload.
template <typename Pointer, Pointer Member> struct Expose {
  friend Pointer memberOf(Pointer)
  {
    return Member;
  }
};

} // namespace footprint

#endif
