/* How an element describes itself. GcvFilter does the rest. */
#pragma once

#include "common/graph/build.h"

typedef enum {
  GCV_PROPERTY_BOOLEAN, /* gboolean */
  GCV_PROPERTY_INT,     /* int */
  GCV_PROPERTY_DOUBLE,  /* double */
  GCV_PROPERTY_TIME,    /* guint64 */
  GCV_PROPERTY_ENUM,    /* int */
  GCV_PROPERTY_FLAGS,   /* int */
  GCV_PROPERTY_STRING,  /* char *, NULL by default */
} GcvPropertyKind;

typedef struct {
  const char *name, *blurb;
  GcvPropertyKind kind;
  gsize offset; /* in the element's settings */
  double initial;
  double min, max;           /* checked before each frame, and added to the blurb */
  const char *type_name;     /* of an enumeration or flags */
  const GEnumValue *choices; /* ends with zeros */
  GType (*get_type)(void);   /* in place of type_name and choices */
  gboolean changes_caps;
  gboolean names_file; /* the string is the path of a GcvFileSetting */
} GcvProperty;

/* Copies of the settings share what the element has read, until the path is set again. */
typedef struct {
  char *path;
  GBytes **contents; /* NULL while the path has never been set; the element fills it once */
} GcvFileSetting;

/* For a double that may be any finite number that f32 holds. */
#define GCV_ANY_NUMBER .min = -G_MAXFLOAT, .max = G_MAXFLOAT

/* Groups of properties that live in GcvSettings. An element's own entry of the same name wins. */
typedef enum {
  GCV_HAS_DEPTH = 1 << 0,     /* depth */
  GCV_HAS_ALPHA = 1 << 1,     /* process-alpha */
  GCV_HAS_OPERAND = 1 << 2,   /* operand */
  GCV_HAS_WINDOW = 1 << 3,    /* ksize, ksize-y, anchor-x, anchor-y, border, border-value */
  GCV_HAS_REDUCTION = 1 << 4, /* post-messages, interval, attach-meta */
} GcvPropertyGroups;

/* What an element's hooks see of a frame. */
typedef struct {
  const GcvSettings *settings;
  const GcvFormat *in, *out;
  void *stream_state; /* the element's own; zeroed at the start, and again after a flush or new caps
                       */
  GstClockTime running_time;
  const GcvResults *results; /* NULL unless it has been measured */
  GstClockTime time; /* passes as running time does, but rises with every frame, stamped or not */
  const void *prepared; /* from prepare(); NULL for a frame that QoS drops before the first */
  GstElement *element;
  GstClockTime stream_time; /* for inspect() */
  int first_item;           /* of the frame, that the next batch starts with */
  GBytes *frame_data;       /* from inspect(), for annotate() */
} GcvFrameContext;

typedef enum {
  GCV_WARNING_NO_RESULT,
  GCV_WARNING_LABELS,
  GCV_WARNING_LOOKAHEAD,
  GCV_WARNING_LOST_BOXES
} GcvWarning;

/* TRUE only the first time since the element started. */
gboolean gcv_frame_context_should_warn(const GcvFrameContext *context, GcvWarning warning);
/* For GCV_DETECTOR_GARBLED, once. */
void gcv_frame_context_warn_of_lost_boxes(const GcvFrameContext *context);

/* A frame that has been inspected, but has not left yet. */
typedef struct {
  GBytes *data; /* from inspect() */
  GstClockTime time;
  GcvRect crop;
} GcvEarlierFrame;

/* What an element takes or gives besides plain pictures and matrices. */
typedef enum {
  GCV_PACKED_RGB = 1 << 0,
  GCV_MOSAICS = 1 << 1,          /* as one channel, if it gives them too */
  GCV_OVERLAY_METAS = 1 << 2,    /* only to take: upstream need not blend them */
  GCV_ANY_OPERAND_SIZE = 1 << 3, /* only to take */
  GCV_ANY_COLORIMETRY = 1 << 4,  /* only to give: whichever downstream asks for */
  GCV_ONLY_TENSORS = 1 << 5,     /* only to give: contiguous matrices, of f16 or planar too */
} GcvFormatClasses;

#define GCV_ALL_COLORS (GCV_PACKED_RGB | GCV_MOSAICS)

/* The part of an element that measures frames. */
typedef struct {
  /* Adds the fields of the message. */
  void (*report)(const GcvFrameContext *context, GstStructure *message);
  /* Optional: before the stream state is zeroed, adds the fields of a last message, or returns
   * FALSE. */
  gboolean (*conclude)(const GcvFrameContext *context, GstStructure *message);
} GcvAnalysis;

/* The part of an element whose work depends on a frame's metas. */
typedef struct {
  /* Returns the frame data for its routines, or NULL. It also sees the frames that QoS drops. Empty
   * data says that the frame needs no work. */
  GBytes *(*inspect)(const GcvFrameContext *context, GstBuffer *input);
  /* Optional, and then both: how long frames wait, and what the one that has just been inspected
   * changes in the data of each that does. */
  GstClockTime (*get_lookahead)(const GcvSettings *settings);
  void (*revise)(const GcvFrameContext *context, GcvEarlierFrame *earlier);
} GcvInspection;

/* In geometry.h. */
typedef struct GcvGeometry GcvGeometry;

typedef struct {
  const char *name, *type_name, *title, *description;
  gsize settings_size;
  GcvPropertyGroups groups;
  const GcvProperty *properties; /* ends with zeros */
  GcvBuildFunc build;

  /* All else is optional. */

  int takes, gives; /* GcvFormatClasses */
  /* The types it can make from an input, best first; none if it refuses the input. The default is
   * the input's type. */
  void (*list_outputs)(const GcvSettings *settings, const GcvType *in, GcvTypeList *outputs);

  /* Turns the operand's size into the output's, unless `in` is NULL. FALSE if, with these settings,
   * the output has the frame's size. */
  gboolean (*size_by_operand)(const GcvSettings *settings, const GcvFormat *in, int size[2]);

  const GcvGeometry *geometry;
  const GcvAnalysis *analysis;
  const GcvInspection *inspection;
  gboolean deinterlaces; /* with the settings and the stream state of deinterlacing.h */
  /* Its routines change only some pixels, each by itself, and can do so in the input's buffer. */
  gboolean works_in_place;
  /* How many items a buffer may hold, or 0. Frame data then starts with a GcvBatch, and a frame is
   * inspected again for each further buffer. */
  int (*get_max_batch)(const GcvSettings *settings);

  struct {
    gsize size;
    GDestroyNotify clear;
    gboolean outlasts_caps; /* but not a new segment */
  } stream_state;
  /* Works out once, from checked settings, what other hooks need for every frame. The result is
   * freed with g_free(). */
  gpointer (*prepare)(const GcvFrameContext *context);
  /* For an element that hides things or has state, so that neither old settings nor the CPU may do:
   * changes a copy of its settings into others that a live stream should compile ahead. Returns
   * FALSE past the last. */
  gboolean (*vary)(GcvSettings *settings, int number);
  /* Adds metas to every output. */
  void (*annotate)(const GcvFrameContext *context, GstBuffer *output);
} GcvElement;

static inline int gcv_element_max_batch(const GcvElement *element, const GcvSettings *settings) {
  return element->get_max_batch ? element->get_max_batch(settings) : 0;
}

/* cudacvtcolor, with which any element ends if downstream cannot take what it makes. */
extern const GcvElement *const gcv_converter;
