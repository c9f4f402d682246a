/* Which caps an element takes, and which it gives for them. */
#pragma once

#include <gst/gst.h>

#include "gst/base/caps.h"
#include "gst/base/geometry.h"

typedef struct {
  const GcvElement *element;
  const GcvSettings *settings;
  gboolean offers_cuda;
  int crop_width, crop_height; /* of the pictures, where crop meta sets them apart from the caps */
  int map_width, map_height;   /* of an operand that gives the output its size, or 0 */
} GcvNegotiation;

typedef enum {
  GCV_OFFER_ANY_OUTPUT,       /* every type of the pad, whatever the settings */
  GCV_OFFER_ANY_INPUT,        /* likewise */
  GCV_OFFER_PREFERRED_INPUTS, /* those whose output needs no conversion */
  GCV_OFFER_POSSIBLE_INPUTS,  /* those, and then the ones whose output can be converted */
  GCV_N_OFFERS
} GcvOfferKind;

typedef struct {
  GcvNegotiation negotiation;
  GstCaps *peer, *own;
  GstCaps *filter, *filtered;
} GcvCapsAnswer;

/* The last answers. Every element of a chain asks all those after it, so a repeated query must cost
 * no more than comparing pointers. */
typedef struct {
  GMutex lock;
  GcvCapsAnswer answers[GCV_N_OFFERS];
} GcvCapsCache;

void gcv_caps_cache_clear(GcvCapsCache *cache);

/* What an element's sink or source pad can carry, whatever the settings. */
GcvTypeSet gcv_types_of_pad(const GcvElement *element, GstPadDirection pad);
/* The types that it can make from an input, best first. */
void gcv_negotiation_list_outputs(const GcvNegotiation *negotiation, const GcvType *in,
                                  GcvTypeList *outputs);

/* The caps of one pad that go with those on the other. */
GstCaps *gcv_negotiation_offer(const GcvNegotiation *negotiation, GcvOfferKind kind,
                               const GstCaps *other);
/* The best output for fixed input caps, or NULL. `allowed` is NULL if the pad has no peer. */
GstCaps *gcv_negotiation_choose(const GcvNegotiation *negotiation, GstPad *source_pad,
                                const GstCaps *in, const GstCaps *allowed);

/* Converting an output that downstream cannot take. */

static inline gboolean gcv_element_converts(const GcvElement *element) {
  return !(element->gives & GCV_ONLY_TENSORS);
}

/* That of the converter, with its default settings. */
GcvNegotiation gcv_conversion_negotiation(void);
const GcvTypeSet *gcv_conversion_targets(const GcvType *from);
/* As gcv_negotiation_choose(), but converts as a last resort. `natural` is then what the element
 * itself makes; otherwise its type is NULL. */
GstCaps *gcv_conversion_choose(const GcvNegotiation *negotiation, GstPad *source_pad,
                               const GstCaps *in, GstCaps *preferred, GcvFormat *natural);

/* What to tell the user when negotiation fails. */

/* Widens the answer to a caps query where upstream would otherwise give up, with no word of why. */
void gcv_pad_admit_unsupported(GstPad *sink_pad, GstCaps **answer, GstCaps *filter,
                               gboolean also_in_cuda_memory);
/* Why there is no output for these input caps. */
GError *gcv_explain_caps(const GcvNegotiation *negotiation, GstPad *source_pad, const GstCaps *in);

/* What the elements after a pad do with its frames. */

/* Whether everything downstream asks for CUDA memory by name. Caps alone cannot tell: behind a tee,
 * one branch that asks hides another that takes anything and could not read it. */
gboolean gcv_pad_leads_to_cuda(GstPad *source_pad);
/* Whether a tee, or any other element that gains source pads, lies downstream. */
gboolean gcv_pad_fans_out(GstPad *source_pad);
