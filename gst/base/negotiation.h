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
} GcvNegotiation;

/* The last answer about inputs. Each caps query passes through a whole chain, mostly unchanged. */
typedef struct {
  GMutex lock;
  GcvNegotiation negotiation;
  GstCaps *outputs, *inputs;
} GcvCapsCache;

void gcv_caps_cache_clear(GcvCapsCache *cache);

/* What an element's sink or source pad can carry, whatever the settings. */
GcvTypeSet gcv_types_of_pad(const GcvElement *element, GstPadDirection pad);
/* The types that it can make from an input, best first. */
void gcv_negotiation_list_outputs(const GcvNegotiation *negotiation, const GcvType *in,
                                  GcvTypeList *outputs);

/* Every type of a pad, at the sizes that go with those on the other pad. An impossible link then
 * fails when frames flow, where the error can say what to add. */
GstCaps *gcv_negotiation_any_type(const GcvNegotiation *negotiation, GstPadDirection pad,
                                  const GstCaps *other);
/* The inputs from which the element can make any of these outputs. */
GstCaps *gcv_negotiation_inputs_for(const GcvNegotiation *negotiation, GstCaps *outputs,
                                    GcvCapsCache *cache);
/* The best output for fixed input caps, or NULL. `allowed` is NULL if the pad has no peer. */
GstCaps *gcv_negotiation_choose(const GcvNegotiation *negotiation, GstPad *source_pad,
                                const GstCaps *in, const GstCaps *allowed);

/* What to tell the user when negotiation fails. */

/* Why there is no output for these input caps. */
GError *gcv_explain_caps(const GcvNegotiation *negotiation, GstPad *source_pad, const GstCaps *in);

/* What the elements after a pad do with its frames. */

/* Whether everything downstream asks for CUDA memory by name. Caps alone cannot tell: behind a tee,
 * one branch that asks hides another that takes anything and could not read it. */
gboolean gcv_pad_leads_to_cuda(GstPad *source_pad);
/* Whether a tee, or any other element that gains source pads, lies downstream. */
gboolean gcv_pad_fans_out(GstPad *source_pad);
