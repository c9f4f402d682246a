/* Runs of samples as 32-bit words: wide loads and stores, unpacking and packing. Sizes, counts and
 * positions within a run are constants once these are inlined, so the arrays live in registers. */
#pragma once

#include "instructions.cuh"
#include "plane.h"

extern __shared__ uint4 gcv_shared[];

#define GCV_EACH(i, count) GCV_UNROLL for (int i = 0; i < (count); i++)
#define GCV_WORDS(bytes) (((bytes) + 3) / 4)

/* The widest access that suits every run of this many bytes. */
GCV_INLINE int gcv_chunk_size(int bytes) {
  return min(bytes & -bytes, 16);
}

GCV_INLINE void gcv_read_chunk(const void *from, int size, gcv_u32 *words) {
  if (size == 16) {
    const uint4 chunk = *(const uint4 *)from;
    words[0] = chunk.x, words[1] = chunk.y, words[2] = chunk.z, words[3] = chunk.w;
  } else if (size == 8) {
    const uint2 chunk = *(const uint2 *)from;
    words[0] = chunk.x, words[1] = chunk.y;
  } else {
    words[0] = size == 4   ? *(const gcv_u32 *)from
               : size == 2 ? *(const gcv_u16 *)from
                           : *(const gcv_u8 *)from;
  }
}

GCV_INLINE void gcv_write_chunk(void *to, int size, const gcv_u32 *words) {
  if (size == 16)
    *(uint4 *)to = make_uint4(words[0], words[1], words[2], words[3]);
  else if (size == 8)
    *(uint2 *)to = make_uint2(words[0], words[1]);
  else
    *(gcv_u32 *)to = words[0];
}

GCV_INLINE void gcv_read_run(const void *from, int bytes, gcv_u32 *words) {
  const int size = gcv_chunk_size(bytes);
  GCV_EACH (k, bytes / size)
    gcv_read_chunk((const gcv_u8 *)from + k * size, size, words + k * size / 4);
}

GCV_INLINE void gcv_write_run(void *to, int bytes, const gcv_u32 *words) {
  const int size = gcv_chunk_size(bytes);
  GCV_EACH (k, bytes / size)
    gcv_write_chunk((gcv_u8 *)to + k * size, size, words + k * size / 4);
}

GCV_INLINE gcv_u8 *gcv_plane_at(const GcvPlane *plane, int offset, int y) {
  return plane->data + offset + (gcv_u64)(gcv_u32)y * (gcv_u32)plane->pitch;
}

GCV_INLINE void gcv_prefetch(const GcvPlane *plane, int offset, int y) {
  if ((gcv_u32)offset < (gcv_u32)plane->row_bytes)
    gcv_prefetch_line(gcv_plane_at(plane, offset, y));
}

/* For rows that start on 16 bytes. A chunk that holds any of the row is read whole, which cannot
 * leave its page, and the others read as 0. */
GCV_INLINE void gcv_load_aligned(const GcvPlane *plane, int offset, int y, int bytes,
                                 gcv_u32 *words) {
  const gcv_u8 *from = gcv_plane_at(plane, offset, y);
  const int size = gcv_chunk_size(bytes);
  GCV_EACH (w, GCV_WORDS(bytes))
    words[w] = 0;
  GCV_EACH (k, bytes / size)
    if ((gcv_u32)(offset + k * size) < (gcv_u32)plane->row_bytes)
      gcv_read_chunk(from + k * size, size, words + k * size / 4);
}

/* For a pixel, or a single chunk, that starts in the row. */
GCV_INLINE void gcv_load_inside_aligned(const GcvPlane *plane, int offset, int y, int bytes,
                                        gcv_u32 *words) {
  gcv_read_run(plane->data + ((gcv_u64)(gcv_u32)y * (gcv_u32)plane->pitch + (gcv_u32)offset), bytes,
               words);
}

/* At any address: one more aligned word, and then the skew. gcv_unskew() comes later, so
 * that nothing waits for the loads here. */
GCV_INLINE void gcv_load_unaligned(const GcvPlane *plane, int offset, int y, int bytes,
                                   gcv_u32 *words) {
  const gcv_u8 *from = gcv_plane_at(plane, offset, y);
  const int skew = (int)(gcv_u64)from & 3;
  GCV_EACH (w, GCV_WORDS(bytes) + 1) {
    const int last_byte = offset - skew + 4 * w + 3;
    words[w] = 0;
    if ((gcv_u32)last_byte < (gcv_u32)plane->row_bytes + 3)
      words[w] = ((const gcv_u32 *)(from - skew))[w];
  }
  words[GCV_WORDS(bytes) + 1] = 8 * skew;
}

/* The same for one pixel of the row, which needs no checks. */
GCV_INLINE void gcv_load_inside_unaligned(const GcvPlane *plane, int offset, int y, int bytes,
                                          gcv_u32 *words) {
  const gcv_u8 *start = gcv_plane_at(plane, 0, y);
  const gcv_u32 skew = (gcv_u32)(gcv_u64)start & 3;
  const gcv_u8 *row = start - skew;
  GCV_EACH (w, GCV_WORDS(bytes) + 1)
    words[w] = *(const gcv_u32 *)(row + ((offset + skew + min(4 * w, bytes - 1)) & ~3U));
  words[GCV_WORDS(bytes) + 1] = 8 * (offset + skew);
}

GCV_INLINE gcv_u32 gcv_unskew(const gcv_u32 *loaded, int bytes, int word) {
  return __funnelshift_r(loaded[word], loaded[word + 1], loaded[GCV_WORDS(bytes) + 1]);
}

/* Four bytes from any byte of a run of `size`. Those past its end are anything. */
GCV_INLINE gcv_u32 gcv_word_at(const gcv_u32 *words, int size, int at) {
  return at % 4 ? __funnelshift_r(words[at / 4], words[min(at + 4, size - 4) / 4], at % 4 * 8)
                : words[at / 4];
}

/* gcv_get_DEPTH(): the sample at a byte of a run. */
GCV_INLINE gcv_s32 gcv_get_u8(const gcv_u32 *words, int at) {
  /* One instruction, where a shift and a mask would be two. */
  const gcv_u32 sample = __byte_perm(words[at / 4], 0, 0x4440 + at % 4);
  __builtin_assume(sample < 256);
  return sample;
}

GCV_INLINE gcv_s32 gcv_get_s8(const gcv_u32 *words, int at) {
  return (gcv_s8)gcv_get_u8(words, at);
}

GCV_INLINE gcv_s32 gcv_get_u16(const gcv_u32 *words, int at) {
  return (gcv_u16)(words[at / 4] >> at % 4 * 8);
}

GCV_INLINE gcv_s32 gcv_get_s16(const gcv_u32 *words, int at) {
  return (gcv_s16)gcv_get_u16(words, at);
}

/* The even or the odd bytes of a word, each in byte GCV_COMPARES_HALVES of a half, for
 * gcv_pick_halves(). Anything may lie below them. */
GCV_INLINE gcv_u32 gcv_pair_of_bytes(gcv_u32 word, int parity) {
  if (GCV_COMPARES_HALVES)
    return parity ? word : word << 8;
  return __byte_perm(word, 0, 0x4240 + parity * 0x101);
}

/* An unsigned sample of 1 or 2 bytes, plus GCV_FLOAT_BIAS. Taking that off again is eight times as
 * fast as the conversion instruction. */
#define GCV_FLOAT_BIAS 8388608.F
GCV_INLINE gcv_f32 gcv_get_biased(const gcv_u32 *words, int at, int size) {
  const int picks = size == 1 ? 0x3004 + at % 4 : 0x3054 + at % 4 * 0x11;
  return __uint_as_float(__byte_perm(__float_as_uint(GCV_FLOAT_BIAS), words[at / 4], picks));
}

GCV_INLINE gcv_f32 gcv_get_as_float(const gcv_u32 *words, int at, int size) {
  return gcv_get_biased(words, at, size) - GCV_FLOAT_BIAS;
}

GCV_INLINE gcv_s32 gcv_get_s32(const gcv_u32 *words, int at) {
  return (gcv_s32)words[at / 4];
}

GCV_INLINE gcv_f32 gcv_get_f32(const gcv_u32 *words, int at) {
  return __uint_as_float(words[at / 4]);
}

GCV_INLINE gcv_f64 gcv_get_f64(const gcv_u32 *words, int at) {
  return __longlong_as_double((gcv_s64)((gcv_u64)words[at / 4 + 1] << 32 | words[at / 4]));
}

/* A sample on its way out, still wherever it lies in a word, so that it is moved only once. A
 * double is two of them. */
typedef struct {
  gcv_u32 word;
  int at;
} GcvPiece;

GCV_INLINE void gcv_put_piece(GcvPiece *pieces, int index, gcv_u32 word, int at) {
  pieces[index].word = word;
  pieces[index].at = at;
}

/* A piece's `at`, for a u8 that is still any s32. One instruction saturates and joins two. */
#define GCV_UNSATURATED 4

GCV_INLINE void gcv_put_unsaturated(GcvPiece *pieces, int index, gcv_s32 sample) {
  gcv_put_piece(pieces, index, sample, GCV_UNSATURATED);
}

GCV_INLINE void gcv_put_loaded(GcvPiece *pieces, int index, const gcv_u32 *words, int at,
                               int size) {
  GCV_EACH (part, GCV_WORDS(size))
    gcv_put_piece(pieces, index * GCV_WORDS(size) + part, words[at / 4 + part], at % 4);
}

GCV_INLINE void gcv_put_s32(GcvPiece *pieces, int index, gcv_s32 sample) {
  gcv_put_piece(pieces, index, sample, 0);
}

GCV_INLINE void gcv_put_f32(GcvPiece *pieces, int index, gcv_f32 sample) {
  gcv_put_piece(pieces, index, __float_as_uint(sample), 0);
}

GCV_INLINE void gcv_put_f64(GcvPiece *pieces, int index, gcv_f64 sample) {
  const gcv_u64 bits = __double_as_longlong(sample);
  gcv_put_piece(pieces, 2 * index, (gcv_u32)bits, 0);
  gcv_put_piece(pieces, 2 * index + 1, (gcv_u32)(bits >> 32), 0);
}

/* Takes the neighbouring bytes along, into the other half, so that two channels share the work. */
GCV_INLINE gcv_u32 gcv_join_pair(const GcvPiece *pair) {
  const int first = pair[0].at, second = 4 + pair[1].at;
  const int own = first | second << 4, other = own ^ 0x11;
  return __byte_perm(pair[0].word, pair[1].word, first % 2 ? other | own << 8 : own | other << 8);
}

GCV_INLINE gcv_s32 gcv_byte_of_piece(const GcvPiece *piece) {
  return piece->at == GCV_UNSATURATED ? piece->word : gcv_get_u8(&piece->word, piece->at);
}

GCV_INLINE gcv_u32 gcv_join_bytes(const GcvPiece *four) {
  if ((four[0].at | four[1].at | four[2].at | four[3].at) & GCV_UNSATURATED)
    return gcv_push_saturated(
        gcv_push_saturated(0, gcv_byte_of_piece(four + 3), gcv_byte_of_piece(four + 2)),
        gcv_byte_of_piece(four + 1), gcv_byte_of_piece(four));
  return __byte_perm(gcv_join_pair(four), gcv_join_pair(four + 2),
                     0x5410 + four[0].at % 2 * 0x22 + four[2].at % 2 * 0x2200);
}

GCV_INLINE void gcv_pack(const GcvPiece *pieces, int sample_size, int bytes, gcv_u32 *words) {
  GCV_EACH (w, bytes / 4) {
    if (sample_size == 1)
      words[w] = gcv_join_bytes(pieces + 4 * w);
    else if (sample_size == 2)
      words[w] = __byte_perm(pieces[2 * w].word, pieces[2 * w + 1].word,
                             0x5410 + pieces[2 * w].at * 0x11 + pieces[2 * w + 1].at * 0x1100);
    else
      words[w] = pieces[w].word;
  }
}

#define GCV_MAX_RUN_BYTES 128

GCV_INLINE gcv_u32 gcv_low_bytes(int count) {
  return (gcv_u32)((1ULL << 8 * min(max(count, 0), 4)) - 1);
}

/* Makes pieces of whole words: from one run inside a rectangle's edges, and another outside. The
 * masks across are the same in every row. */
GCV_INLINE void gcv_blend(const gcv_s32 *edges, int x, int y, int step, int bytes,
                          const GcvPiece *inside, const GcvPiece *outside, int sample_size,
                          GcvPiece *blended) {
  gcv_u32 in[GCV_MAX_RUN_BYTES / 4], out[GCV_MAX_RUN_BYTES / 4];
  gcv_pack(inside, sample_size, bytes, in);
  gcv_pack(outside, sample_size, bytes, out);
  const gcv_u32 down = y >= edges[1] && y < edges[3] ? ~0U : 0;
  GCV_EACH (w, bytes / 4) {
    const gcv_u32 mask = gcv_low_bytes((edges[2] - x) * step - 4 * w) &
                         ~gcv_low_bytes((edges[0] - x) * step - 4 * w) & down;
    gcv_put_piece(blended, w, (in[w] & mask) | (out[w] & ~mask), 0);
  }
}

/* Outputs are always our own memory, aligned and padded, so the last chunk is written whole. */
GCV_INLINE void gcv_store(const GcvPlane *plane, int offset, int y, int bytes,
                          const GcvPiece *pieces, int sample_size) {
  gcv_u32 words[GCV_MAX_RUN_BYTES / 4];
  gcv_pack(pieces, sample_size, bytes, words);
  gcv_u8 *to = gcv_plane_at(plane, offset, y);
  const int size = gcv_chunk_size(bytes);
  GCV_EACH (k, bytes / size)
    if (k == 0 || offset + k * size < plane->row_bytes)
      gcv_write_chunk(to + k * size, size, words + k * size / 4);
}

/* The same for a warp whose lanes' runs follow each other, and are not one chunk each. They change
 * places in shared memory, so that an instruction writes whole sectors. */
GCV_INLINE void gcv_store_by_warp(const GcvPlane *plane, int offset, int y, int bytes,
                                  const GcvPiece *pieces, int sample_size) {
  uint4 *staging = gcv_shared + threadIdx.y * 2 * bytes;
  const int lane = threadIdx.x, start = offset - lane * bytes;
  gcv_u32 words[GCV_MAX_RUN_BYTES / 4];
  gcv_pack(pieces, sample_size, bytes, words);
  __syncwarp();
  gcv_write_run((gcv_u8 *)staging + lane * bytes, bytes, words);
  __syncwarp();
  GCV_EACH (k, (2 * bytes + 31) / 32)
    if (32 * k + lane < 2 * bytes && start + 16 * (32 * k + lane) < plane->row_bytes)
      ((uint4 *)gcv_plane_at(plane, start, y))[32 * k + lane] = staging[32 * k + lane];
}

/* But for a contiguous tensor, whose samples have up to 4 bytes and whose rows have no padding. */
GCV_INLINE void gcv_store_unaligned(const GcvPlane *plane, int offset, int y, int bytes,
                                    const GcvPiece *pieces, int sample_size) {
  gcv_u8 *to = gcv_plane_at(plane, offset, y);
  GCV_EACH (k, bytes / sample_size) {
    if (offset + k * sample_size >= plane->row_bytes)
      return;
    if (sample_size == 1)
      to[k] = gcv_push_saturated(0, 0, gcv_byte_of_piece(&pieces[k]));
    else if (sample_size == 2)
      ((gcv_u16 *)to)[k] = pieces[k].word >> 8 * pieces[k].at;
    else
      ((gcv_u32 *)to)[k] = pieces[k].word;
  }
}

GCV_INLINE void gcv_keep(void *to, int bytes, const GcvPiece *pieces, int sample_size) {
  gcv_u32 words[GCV_MAX_RUN_BYTES / 4];
  gcv_pack(pieces, sample_size, bytes, words);
  gcv_write_run(to, bytes, words);
}
