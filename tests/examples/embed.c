/* Blurs a video more and more, and prints each frame's statistics and where its pixels are.
 *
 *   cc embed.c $(pkg-config --cflags --libs cudavision-dlpack gstreamer-app-1.0 \
 *       gstreamer-controller-1.0) */
#include <cudavision-dlpack.h>
#include <gst/app/gstappsink.h>
#include <gst/controller/controller.h>

/* The caps ask for frames on the GPU, if there is one. */
#define PIPELINE                                                                                   \
  "videotestsrc num-buffers=11 pattern=checkers-8 ! video/x-raw,format=GRAY8,framerate=10/1 ! "    \
  "cudablur name=blur ! cudastats ! appsink name=sink sync=false max-buffers=2 "                   \
  "caps=\"video/x-raw(memory:CUDAMemory); video/x-raw\""

static void animate(GstObject *element, const char *property, double from, double to) {
  g_autoptr(GstControlSource) source = gst_interpolation_control_source_new();
  g_object_set(source, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source), 0, from);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source), GST_SECOND, to);
  /* A relative binding would stretch 0 to 1 over the whole range of a double. */
  gst_object_add_control_binding(
      element, gst_direct_control_binding_new_absolute(element, property, source));
}

static void print_statistics(const GstStructure *result) {
  GstClockTime time = 0;
  gst_structure_get_clock_time(result, "stream-time", &time);
  const GValue *by_channel = gst_structure_get_value(result, "stddev");
  g_print("%.1f s: contrast %.2f", (double)time / GST_SECOND,
          g_value_get_double(gst_value_array_get_value(by_channel, 0)));
}

static gboolean use_frame(GstSample *sample, GError **error) {
  DLManagedTensor *managed = gcv_dlpack_export(sample, GCV_DLPACK_ALL_PLANES, NULL, error);
  if (!managed)
    return FALSE;
  /* Launch your own kernel on tensor->data here, on the stream given above. */
  const DLTensor *tensor = &managed->dl_tensor;
  g_print(", %dx%d with a pitch of %d on the %s\n", (int)tensor->shape[1], (int)tensor->shape[0],
          (int)tensor->strides[0], tensor->device.device_type == kDLCUDA ? "GPU" : "CPU");
  managed->deleter(managed);
  return TRUE;
}

/* Each frame follows its message. An application with a main loop would use a bus watch. */
static void follow(GstBus *bus, GstAppSink *sink, GError **error) {
  for (gboolean goes_on = TRUE; goes_on;) {
    g_autoptr(GstMessage) message = gst_bus_timed_pop_filtered(
        bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_ELEMENT | GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    goes_on = GST_MESSAGE_TYPE(message) == GST_MESSAGE_ELEMENT;
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
      gst_message_parse_error(message, error, NULL);
    } else if (gst_message_has_name(message, "cudastats")) {
      print_statistics(gst_message_get_structure(message));
      g_autoptr(GstSample) sample = gst_app_sink_try_pull_sample(sink, 10 * GST_SECOND);
      goes_on = !sample || use_frame(sample, error);
    }
  }
}

int main(int argc, char **argv) {
  gst_init(&argc, &argv);
  g_autoptr(GError) error = NULL;
  g_autoptr(GstElement) pipeline = gst_parse_launch(PIPELINE, &error);
  if (!error) {
    g_autoptr(GstElement) blur = gst_bin_get_by_name(GST_BIN(pipeline), "blur");
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
    g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
    animate(GST_OBJECT(blur), "sigma", 1, 4);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    follow(bus, GST_APP_SINK(sink), &error);
    gst_element_set_state(pipeline, GST_STATE_NULL);
  }
  if (error)
    g_printerr("%s\n", error->message);
  return error != NULL;
}
