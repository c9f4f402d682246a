#include "h264.h"

#include "case.h"
#include "numbered.h"

#define MACROBLOCK 16
enum { UNIT_IDR_SLICE = 0x65, UNIT_SEQUENCE = 0x67, UNIT_PICTURE = 0x68 };
enum { PROFILE_BASELINE = 66, CONSTRAINED = 0xc0, LEVEL = 41, ALL_INTRA = 7, I_PCM = 25 };

typedef struct {
  GByteArray *bytes;
  int pending, n_pending, n_zeros;
} Writer;

static void put_byte(Writer *writer, guint8 byte) {
  /* Nothing inside a unit may look like a start code. */
  if (writer->n_zeros == 2 && byte <= 3) {
    g_byte_array_append(writer->bytes, (guint8[]){3}, 1);
    writer->n_zeros = 0;
  }
  writer->n_zeros = byte ? 0 : writer->n_zeros + 1;
  g_byte_array_append(writer->bytes, &byte, 1);
}

static void put_bits(Writer *writer, guint value, int count) {
  while (count-- > 0) {
    writer->pending = writer->pending << 1 | (int)(value >> count & 1);
    if (++writer->n_pending == 8) {
      put_byte(writer, writer->pending);
      writer->pending = writer->n_pending = 0;
    }
  }
}

/* As an exponential Golomb code. */
static void put_number(Writer *writer, guint value) {
  put_bits(writer, value + 1, 2 * (int)g_bit_storage(value + 1) - 1);
}

static void put_zeros(Writer *writer, int count) {
  while (count-- > 0)
    put_number(writer, 0);
}

static void align(Writer *writer) {
  put_bits(writer, 0, -writer->n_pending & 7);
}

static void begin_unit(Writer *writer, guint8 header) {
  g_byte_array_append(writer->bytes, (guint8[]){0, 0, 0, 1, header}, 5);
}

static void end_unit(Writer *writer) {
  put_bits(writer, 1, 1);
  align(writer);
}

static void put_sequence_parameters(Writer *writer, int width, int height) {
  begin_unit(writer, UNIT_SEQUENCE);
  put_bits(writer, PROFILE_BASELINE << 16 | CONSTRAINED << 8 | LEVEL, 24);
  put_zeros(writer, 2);   /* its id; frame numbers have four bits */
  put_number(writer, 2);  /* pictures are shown as they come */
  put_number(writer, 1);  /* reference frames */
  put_bits(writer, 0, 1); /* no gaps in frame numbers */
  put_number(writer, (width - 1) / MACROBLOCK);
  put_number(writer, (height - 1) / MACROBLOCK);
  put_bits(writer, 7, 3); /* progressive, direct 8x8 inference, cropped */
  put_number(writer, 0);
  put_number(writer, (-width & (MACROBLOCK - 1)) / 2);
  put_number(writer, 0);
  put_number(writer, (-height & (MACROBLOCK - 1)) / 2);
  put_bits(writer, 0, 1); /* no usability information */
  end_unit(writer);
}

static void put_picture_parameters(Writer *writer) {
  begin_unit(writer, UNIT_PICTURE);
  put_zeros(writer, 2);   /* its id and the sequence's */
  put_bits(writer, 0, 2); /* CAVLC, no field order */
  put_zeros(writer, 3);   /* one slice group, one reference a list */
  put_bits(writer, 0, 3); /* no weighted prediction */
  put_zeros(writer, 3);   /* default quantisers */
  put_bits(writer, 4, 3); /* slices control deblocking */
  end_unit(writer);
}

static void put_macroblock(Writer *writer, const Frame *frame, int left, int top) {
  put_number(writer, I_PCM);
  align(writer);
  for (int c = 0; c < 3; c++) {
    const Mat *channel = frame->channels[c];
    const int shift = c > 0, side = MACROBLOCK >> shift;
    for (int i = 0; i < side * side; i++) {
      const int x = MIN((left >> shift) + i % side, channel->width - 1);
      const int y = MIN((top >> shift) + i / side, channel->height - 1);
      put_byte(writer, (guint8)mat_get(channel, (gsize)y * channel->width + x));
    }
  }
}

static void put_slice(Writer *writer, const Frame *frame, int number) {
  begin_unit(writer, UNIT_IDR_SLICE);
  put_number(writer, 0); /* the first macroblock */
  put_number(writer, ALL_INTRA);
  put_number(writer, 0);      /* the picture parameters */
  put_bits(writer, 0, 4);     /* the frame number */
  put_number(writer, number); /* tells one IDR picture from the next */
  put_bits(writer, 0, 2);     /* earlier pictures are shown; not a long-term reference */
  put_number(writer, 0);      /* the same quantiser */
  put_number(writer, 1);      /* no deblocking */
  for (int top = 0; top < frame->height; top += MACROBLOCK)
    for (int left = 0; left < frame->width; left += MACROBLOCK)
      put_macroblock(writer, frame, left, top);
  end_unit(writer);
}

const char *numbered_h264_file(int width, int height, int n_frames) {
  g_autoptr(GByteArray) bytes = g_byte_array_new();
  Writer writer = {bytes};
  put_sequence_parameters(&writer, width, height);
  put_picture_parameters(&writer);
  for (int n = 0; n < n_frames; n++) {
    TEST_SCOPE;
    put_slice(&writer, frame_numbered("I420", width, height, n), n);
  }
  return temporary_file(bytes);
}
