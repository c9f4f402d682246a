/* Which caps an element takes, and which it gives for them. */
#pragma once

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
} GcvCapsMemo;

void gcv_caps_memo_clear(GcvCapsMemo *memo);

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
                                    GcvCapsMemo *memo);
/* The best output for fixed input caps, or NULL. `allowed` is NULL if the pad has no peer. */
GstCaps *gcv_negotiation_choose(const GcvNegotiation *negotiation, GstPad *source_pad,
                                const GstCaps *in, const GstCaps *allowed);
