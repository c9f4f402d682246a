/* The instructions that CUDA C has no function for. */
#pragma once

#include "portable.h"

#define GCV_STARTS_EARLY (__CUDA_ARCH__ >= 900)

/* Where the host lets a kernel start before the one ahead has ended, this waits for that one.
 * Nothing before it may read or write a frame. A prefetch only fills the L2 cache, which sees every
 * write. */
GCV_INLINE void gcv_await_previous(void) {
#if GCV_STARTS_EARLY
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

GCV_INLINE void gcv_let_next_start(void) {
#if GCV_STARTS_EARLY
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

GCV_INLINE void gcv_await_frames(void) {
  gcv_await_previous();
  gcv_let_next_start();
}

GCV_INLINE void gcv_prefetch_line(const void *address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/* Past the L1 cache, which does not see what other blocks write. */
GCV_INLINE uint4 gcv_read_latest(const uint4 *from) {
  uint4 chunk;
  asm volatile("ld.volatile.global.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(chunk.x), "=r"(chunk.y), "=r"(chunk.z), "=r"(chunk.w)
               : "l"(from)
               : "memory");
  return chunk;
}

/* Whether one instruction compares two pairs of 16-bit integers. Else there are only those for f16,
 * whose subnormals are in the order of small integers. */
#define GCV_COMPARES_HALVES (__CUDA_ARCH__ >= 900)

/* The lesser or the greater of each unsigned half. Without that instruction they must be bytes. */
GCV_INLINE gcv_u32 gcv_pick_halves(gcv_u32 a, gcv_u32 b, bool picks_greater) {
  gcv_u32 picked;
#if GCV_COMPARES_HALVES
  picked = picks_greater ? __vmaxu2(a, b) : __vminu2(a, b);
#elif __CUDA_ARCH__ >= 800
  if (picks_greater)
    asm("max.f16x2 %0, %1, %2;" : "=r"(picked) : "r"(a), "r"(b));
  else
    asm("min.f16x2 %0, %1, %2;" : "=r"(picked) : "r"(a), "r"(b));
#else
  /* How far a is above b, or 0. */
  asm("sub.sat.f16x2 %0, %1, %2;" : "=r"(picked) : "r"(a), "r"(b));
  picked = picks_greater ? b + picked : a - picked;
#endif
  return picked;
}

/* Shifts two bytes into a word, each saturated to u8. */
GCV_INLINE gcv_u32 gcv_push_saturated(gcv_u32 word, gcv_s32 high, gcv_s32 low) {
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;" : "+r"(word) : "r"(high), "r"(low));
  return word;
}

/* total + the products of four pairs of unsigned bytes. NVRTC has __dp4a only from 12.3. */
GCV_INLINE gcv_u32 gcv_dot_bytes(gcv_u32 a, gcv_u32 b, gcv_u32 total) {
  asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(total) : "r"(a), "r"(b));
  return total;
}

/* total + the products of two halves and the low or the high two bytes, as __dp2a. */
GCV_INLINE gcv_u32 gcv_dot_halves(gcv_u32 halves, gcv_u32 bytes, bool is_high, gcv_u32 total) {
  if (is_high)
    asm("dp2a.hi.u32.u32 %0, %1, %2, %0;" : "+r"(total) : "r"(halves), "r"(bytes));
  else
    asm("dp2a.lo.u32.u32 %0, %1, %2, %0;" : "+r"(total) : "r"(halves), "r"(bytes));
  return total;
}

/* total + the products of four unsigned samples and four signed taps. */
GCV_INLINE gcv_s32 gcv_dot_signed_taps(gcv_u32 samples, gcv_u32 taps, gcv_s32 total) {
  asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(total) : "r"(samples), "r"(taps));
  return total;
}

#if __CUDA_ARCH__ >= 800
#define GCV_MULTIPLY_16(b_type, d, a, b)                                                           \
  asm("mma.sync.aligned.m16n8k16.row.col.s32.u8." b_type                                           \
      ".s32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"                                          \
      : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])                                             \
      : "r"(a[0]), "r"(a[1]), "r"(b))
#define GCV_MULTIPLY_32(b_type, d, a, b)                                                           \
  asm("mma.sync.aligned.m16n8k32.row.col.s32.u8." b_type                                           \
      ".s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"                                 \
      : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])                                             \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))
#else
#define GCV_MULTIPLY_16(b_type, d, a, b)                                                           \
  GCV_UNROLL for (int half = 0; half < 2; half++) asm(                                             \
      "mma.sync.aligned.m8n8k16.row.col.s32.u8." b_type ".s32 {%0,%1}, {%2}, {%3}, {%0,%1};" :     \
      "+r"(d[2 * half]), "+r"(d[2 * half + 1]) : "r"(a[half]), "r"(b))
#define GCV_MULTIPLY_32(b_type, d, a, b)                                                           \
  GCV_UNROLL for (int k = 0; k < 2; k++) GCV_MULTIPLY_16(b_type, d, (a + 2 * k), b[k])
#endif

/* A warp's d (16x8) += a (16x16) * b (16x8), of unsigned bytes. With g = lane / 4 and t = lane % 4,
 * a lane holds columns 4t to 4t + 3 of a's rows g and g + 8, rows 4t to 4t + 3 of b's column g, and
 * columns 2t and 2t + 1 of d's rows g and g + 8. */
GCV_INLINE void gcv_multiply_16(gcv_s32 d[4], const gcv_u32 a[2], gcv_u32 b) {
  GCV_MULTIPLY_16("u8", d, a, b);
}

/* Two of those at once. */
GCV_INLINE void gcv_multiply_32(gcv_s32 d[4], const gcv_u32 a[4], const gcv_u32 b[2]) {
  GCV_MULTIPLY_32("u8", d, a, b);
}

/* The same, where b's bytes are signed. */
GCV_INLINE void gcv_multiply_signed(gcv_s32 d[4], const gcv_u32 a[4], const gcv_u32 b[2]) {
  GCV_MULTIPLY_32("s8", d, a, b);
}
