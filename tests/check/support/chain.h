/* Random chains of elements, each link of which accepts what the one before it gives. */
#pragma once

#include "operation.h"

/* Two, so that operand=previous has something to find. */
#define CHAIN_FRAMES 2

typedef enum {
  LINKS_PER_PIXEL = 1 << 0,
  LINKS_SPATIAL = 1 << 1,  /* windows and flips */
  LINKS_BREAKING = 1 << 2, /* those that end a plan: reductions, history and other elements */
  LINKS_ALL = 7,
  LINKS_EXACT = 1 << 3, /* of the kinds given, only links that keep the chain exact */
} LinkKinds;

typedef struct {
  const char *description;
  Setup setup;
  const Frame *inputs[CHAIN_FRAMES];
  gboolean is_exact; /* only integers, which both back ends must agree on */
} Chain;

/* Of any type, size and layout. */
Chain random_chain(int length, LinkKinds kinds);
/* Adds settings to each of our elements but cudapair. */
const char *with_settings(const char *description, const char *settings);
/* Takes all element messages from both. */
gboolean expect_same_messages(Rig *rig, Rig *model);

/* From low to high, both included. */
int random_between(int low, int high);
gboolean one_in(int n);
/* One of the choices that bars separate. */
const char *random_choice(const char *choices);
Shape random_extreme_shape(void);
