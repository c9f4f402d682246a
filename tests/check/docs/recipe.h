/* Plays a pipeline of the recipes page on frames that a test has drawn. */
#pragma once

#include "tests/check/support/pipeline.h"

typedef struct {
  Pipeline *pipeline;
  const char *directory; /* of every file that the pipeline names */
  GstBufferList *buffers;
  const GstCaps *caps; /* of the last frame added */
  GAsyncQueue *messages;
  GAsyncQueue *displayed; /* NULL if the pipeline has no display */
} Recipe;

/* The camera or decoder becomes an appsrc, and models.py makes the model. */
Recipe *recipe_new(const char *heading);
/* First replaces each pattern of a list, which ends with NULL, by the text after it. */
Recipe *recipe_new_with(const char *heading, const char *const *changes);
void recipe_write_still(Recipe *recipe, const char *file, const Frame *frame);
/* Queues a frame, at 30 a second. The buffer stays writable until the recipe plays. */
GstBuffer *recipe_add_frame(Recipe *recipe, const Frame *frame);
void recipe_play(Recipe *recipe);

/* The oldest that is left. Ends the case if there is none, or if it has another name. */
const GstStructure *recipe_pop_message(Recipe *recipe, const char *name);
Frame *recipe_pop_displayed(Recipe *recipe);
/* Fills a matrix from a file that the pipeline wrote, which must be of its size. */
Mat *recipe_read_file(Recipe *recipe, const char *file, Mat *mat);
