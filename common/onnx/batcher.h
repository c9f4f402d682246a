/* One thread for each model and target runs the pictures of all its clients, in batches. */
#pragma once

#include "common/onnx/session.h"

typedef struct GcvClient GcvClient;
typedef struct GcvRequest GcvRequest;

/* Loads the model and tries it, unless another client has. */
GcvClient *gcv_client_new(GcvModel *model, const GcvTarget *target, int max_batch,
                          GstClockTime max_wait, GError **error);
GcvClient *gcv_client_ref(GcvClient *client);
void gcv_client_unref(GcvClient *client);

const GcvTarget *gcv_client_target(const GcvClient *client);
/* NULL on the CPU. */
GcvQueue *gcv_client_queue(const GcvClient *client);
gsize gcv_client_picture_size(const GcvClient *client);
/* The outputs for one picture of zeros, on the host, and how long that takes. */
const GArray *gcv_client_trial(const GcvClient *client);
GstClockTime gcv_client_trial_time(const GcvClient *client);

/* Of a buffer that starts with so many pictures, perhaps none. Never blocks. */
GcvRequest *gcv_client_submit(GcvClient *client, GstBuffer *buffer, int count, GError **error);
/* It need not have been collected. */
void gcv_request_unref(GcvRequest *request);

/* Waits, and returns a GcvTensor for each output, with the pictures along its first axis. They are
 * on the host, but for the output `on_device` of one picture, which may be -1. One thread at a
 * time. */
GArray *gcv_client_collect(GcvClient *client, GcvRequest *request, int on_device, GError **error);
